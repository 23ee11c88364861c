import type { ArgumentPath } from "@/lib/policy/arguments/paths";
import { type Clue, echoesIn } from "./clues";
import type { Fingerprints } from "./fingerprints";
import { addLabelled, LABEL_HINTS } from "./labels";
import type { Marked } from "./marked";
import { type Claim, claimOf, NAME_HINTS } from "./names";
import { addShapes, SHAPE_HINTS } from "./shapes";
import { cookieSpans, isSecret, type Span } from "./values";

export interface MaskOptions extends Marked {
  /** No part of the value was read from storage, so nothing in it is a real mask. */
  fromOutside?: boolean;
  /** Secrets that the value may repeat. */
  clues?: readonly Clue[];
}

const HAS_SHAPE = new RegExp(SHAPE_HINTS);
const HAS_LABEL = new RegExp(LABEL_HINTS, "i");
const HAS_NAME = new RegExp(NAME_HINTS, "i");

/** The cheap filter. It passes every text, and the JSON of every value, in which something would be masked. */
export const mayHoldSecret = (text: string, { paths, names, clues }: MaskOptions = {}): boolean =>
  HAS_LABEL.test(text) || HAS_SHAPE.test(text) || Boolean(paths?.length || names?.size || clues?.length);

function secretsIn(text: string, names?: ReadonlySet<string>): Span[] {
  const spans: Span[] = [];
  if (HAS_SHAPE.test(text)) addShapes(text, spans);
  if (names?.size || HAS_LABEL.test(text)) addLabelled(text, spans, names);
  return spans;
}

type Place = [start: number, end: number, mask?: string];

/** Places that overlap become one. */
function rewrite(
  text: string,
  places: Place[],
  hide: (secret: string) => string,
  keep: (part: string) => string = (part) => part,
): string {
  places.sort((a, b) => a[0] - b[0] || b[1] - a[1]);
  let [shown, done] = ["", 0];
  for (const [start, end, mask] of places) {
    if (end <= done) continue;
    shown += keep(text.slice(done, Math.max(start, done))) + (mask ?? hide(text.slice(Math.max(start, done), end)));
    done = end;
  }
  return done === 0 ? keep(text) : shown + keep(text.slice(done));
}

/** For the log, which has no key to make fingerprints with. */
export const redact = (text: string): string => rewrite(text, secretsIn(text), () => "[secret]");

const nameClaim = (name: unknown): Claim | undefined =>
  typeof name === "string" && name.length <= 100 && HAS_NAME.test(name) && !/[=:]/.test(name)
    ? claimOf(name)
    : undefined;

/** What the items of `password: { old, new }` or `cookies: { sid }` are. */
function inherited(claim: Claim | undefined, key: string): Claim | undefined {
  if (!claim || /(?:id|name|type|user|email|url|host|path|domain|region|_at|At|date|time|version)$/i.test(key))
    return undefined;
  return claim === "certain" && /^(?:value|old|new|current|confirm|stringValue)$/.test(key) ? claim : "likely";
}

/** The paths that go on below a key. A tool may take "card.number" as one flat key. */
function below(paths: readonly ArgumentPath[], key: string): readonly ArgumentPath[] {
  if (paths.length === 0) return paths;
  const steps = key.toLowerCase().split(".");
  return paths.flatMap((path) =>
    steps.every((step, at) => at >= path.length || path[at] === step || path[at] === "*")
      ? [path.slice(steps.length)]
      : [],
  );
}

/** Masks one value. Whatever has no secret in it is given back as it is, not copied. */
export class Masking {
  /** Each secret that was found, with its mask. */
  readonly found = new Map<string, string>();

  constructor(
    private readonly prints: Fingerprints,
    private readonly options: MaskOptions = {},
  ) {}

  value(value: unknown, claim?: Claim, paths = this.options.paths ?? []): unknown {
    if (typeof value === "string" || typeof value === "number") {
      const text = String(value);
      if (text !== "" && paths.some((path) => path.length === 0)) return this.hide(text);
      if (typeof value === "number" && !claim && !this.options.clues) return value;
      const shown = this.text(text, claim);
      return shown === text ? value : shown;
    }
    if (Array.isArray(value)) return this.list(value, claim, paths);
    return typeof value === "object" && value ? this.object(value as Record<string, unknown>, claim, paths) : value;
  }

  text(text: string, claim?: Claim): string {
    const { names, clues, fromOutside = false } = this.options;
    const places: Place[] = secretsIn(text, names);
    if (claim === "cookies") places.push(...cookieSpans(text, 0));
    // A key block has been masked line by line.
    else if (claim && !(places.length > 0 && text.includes("-----BEGIN"))) {
      const scheme = /^(?:bearer|basic|token|bot|apikey) +(?=\S+$)/i.exec(text)?.[0].length ?? 0;
      if (isSecret(text.slice(scheme), scheme ? "certain" : claim)) places.push([scheme, text.length]);
    }
    if (clues) for (const echo of echoesIn(text, clues, this.prints)) places.push(echo);
    const keep = text.includes("secret:") ? (part: string) => this.prints.unmasquerade(part, fromOutside) : undefined;
    return rewrite(text, places, (secret) => this.hide(secret), keep);
  }

  private hide(secret: string): string {
    const mask = this.found.get(secret) ?? this.prints.maskOf(secret);
    this.found.set(secret, mask);
    return mask;
  }

  private list(items: unknown[], claim: Claim | undefined, outer: readonly ArgumentPath[]): unknown[] {
    const paths = outer.flatMap((path) => (path[0] === "*" ? [path, path.slice(1)] : [path]));
    const shown = items.map((item, at) => {
      // A command's words, as in ["login", "--password", "…"], or a header as a pair.
      const before = items[at - 1];
      const isLabelled = typeof before === "string" && (before.startsWith("--") || items.length === 2);
      const labelled = isLabelled && /\d|[a-z][A-Z]/.test(String(item)) ? nameClaim(before) : undefined;
      return this.value(item, labelled ?? claim, paths);
    });
    return shown.some((item, at) => item !== items[at]) ? shown : items;
  }

  private object(fields: Record<string, unknown>, claim: Claim | undefined, paths: readonly ArgumentPath[]): object {
    const { names, paths: given } = this.options;
    const keys = Object.keys(fields);
    let changed: [string, unknown][] | undefined;
    for (const [at, key] of keys.entries()) {
      // As in { name: "DB_PASSWORD", value: "…" }.
      const name = /^value$/i.test(key) ? (fields.name ?? fields.key ?? fields.Name ?? fields.Key) : key;
      const isRepeat = this.found.has(fields[key] as string) && /^(?:confirm(?:ation)?|repeat)$/i.test(key);
      const isMarked = !given && names?.has(key.slice(key.lastIndexOf(".") + 1).toLowerCase());
      const shown = this.value(
        fields[key],
        nameClaim(name) ?? (isRepeat ? "certain" : inherited(claim, key)),
        isMarked ? [[]] : below(paths, key),
      );
      const shownKey = key.length < 8 ? key : this.text(key);
      if (shown !== fields[key] || shownKey !== key) changed ??= keys.slice(0, at).map((same) => [same, fields[same]]);
      changed?.push([shownKey, shown]);
    }
    if (!changed) return fields;
    // Two keys may get one mask, and neither's value may hide the other's.
    const taken = new Set<string>();
    return Object.fromEntries(
      changed.map(([key, value], at) => {
        let free = key;
        while (taken.has(free)) free += ` (${at + 1})`;
        taken.add(free);
        return [free, value];
      }),
    );
  }
}
