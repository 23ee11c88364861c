import { isJsonObject, type Json } from "@/lib/contracts/common";

/** Keys from the outside in. `[]` stands for every item of a list, and `*` for every item or key. */
export type ArgumentPath = readonly string[];

export interface Found {
  /** Where the value is, such as `files[2].path`. */
  at: string;
  value: Exclude<Json, null>;
  /** The path leads further, but this is no object. A tool may still unpack it, so never take it for absent. */
  opaque?: true;
}

export interface WalkOptions {
  /** Give a list at the end of the path whole, not item by item. */
  keepLists?: boolean;
  /** Match keys in any letter case, as the JSON decoders of Go and .NET do. */
  anyCase?: boolean;
}

const STEP = /^([^[\]]+)((?:\[\*?\])*)$/;

/** Reads `to`, `options.url`, `files[].path` or `headers.*`. Gives nothing for text that is no path. */
export function parseArgumentPath(text: string): ArgumentPath | undefined {
  const path: string[] = [];
  for (const step of text.split(".")) {
    const [, key, lists] = STEP.exec(step) ?? [];
    if (key === undefined) return undefined;
    path.push(key, ...(lists?.match(/\[/g) ?? []).map(() => "[]"));
  }
  return path;
}

const fold = (key: string): string => key.toUpperCase().toLowerCase();

/** Every value at the path, but for null. Lists are entered wherever they occur, with or without `[]`. */
export function valuesAt(root: Json, path: ArgumentPath, { keepLists, anyCase }: WalkOptions = {}): Found[] {
  const found: Found[] = [];

  /** How many steps the key stands for: a tool may take "options.url" as one flat key. */
  function stepsTaken(key: string, depth: number): number {
    const parts = key.includes(".") && path[depth] !== "*" ? key.split(".") : [key];
    const fits = parts.every((part, index) => {
      const step = path[depth + index];
      return step === part || step === "*" || (anyCase && step?.length === part.length && fold(step) === fold(part));
    });
    return fits ? parts.length : 0;
  }

  function walk(value: Json, depth: number, at: string): void {
    if (value === null) return;
    const step = path[depth];
    if (Array.isArray(value) && !(keepLists && step === undefined)) {
      const next = step === "[]" || step === "*" ? depth + 1 : depth;
      value.forEach((item, index) => walk(item, next, `${at}[${index}]`));
    } else if (step === undefined) found.push({ at, value });
    else if (step === "[]") walk(value, depth + 1, at);
    else if (isJsonObject(value)) {
      for (const key of Object.keys(value)) {
        const steps = stepsTaken(key, depth);
        if (steps > 0) walk(value[key] as Json, depth + steps, at ? `${at}.${key}` : key);
      }
    } else if (value !== "") found.push({ at, value, opaque: true });
  }

  walk(root, 0, "");
  return found;
}
