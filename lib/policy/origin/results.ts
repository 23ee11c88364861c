import { isJsonObject, type Json, type JsonObject } from "@/lib/contracts/common";
import { LIMITS } from "@/lib/contracts/limits";

export const isDeeperThan = (levels: number, value: unknown): boolean =>
  typeof value === "object" &&
  value !== null &&
  (levels === 0 || Object.values(value).some((item) => isDeeperThan(levels - 1, item)));

const countQuotes = (json: string): number => json.replace(/\\.|[^"\\]+/g, "").length;

/** The object or list that a text spells out in JSON, or else the text. */
function unpacked(text: string): Json {
  if (!/^\s*[[{]/.test(text)) return text;
  try {
    const json = JSON.parse(text) as Json;
    // Parsing drops the first of two equal keys, which the model has still read.
    return isDeeperThan(LIMITS.nesting, json) || countQuotes(JSON.stringify(json)) !== countQuotes(text) ? text : json;
  } catch {
    return text;
  }
}

const hasOnly = (json: Json, keys: RegExp): json is JsonObject =>
  isJsonObject(json) && Object.keys(json).every((key) => keys.test(key));

const textIn = (block: Json): string | undefined =>
  hasOnly(block, /^(?:type|text|annotations|_meta)$/) && block.type === "text" && typeof block.text === "string"
    ? block.text
    : undefined;

interface Unwrapped {
  /** All that the model may have read. */
  shown: Json;
  /** What the tool itself returned, if that is clear. Only this has fields that can vouch. */
  record?: Json;
}

/** Takes a result out of the string, HTTP response or MCP envelope in which a framework passed it on. */
export function unwrap(result: Json): Unwrapped {
  if (typeof result === "string") {
    const record = unpacked(result);
    return { shown: record, record };
  }
  if (
    hasOnly(result, /^(?:status|url|body|truncated)$/) &&
    typeof result.status === "number" &&
    typeof result.body === "string"
  ) {
    const record = { ...result, body: unpacked(result.body) };
    return { shown: record, record };
  }
  const envelope = hasOnly(result, /^(?:content|structuredContent|isError|_meta)$/) ? result : undefined;
  const blocks = envelope?.content ?? result;
  const { structuredContent = null, isError } = envelope ?? {};
  if (!Array.isArray(blocks) || !(structuredContent || blocks.some((block) => textIn(block) !== undefined)))
    return { shown: result, record: result };
  const parts = blocks.map((block) => {
    const text = textIn(block);
    return text === undefined ? block : unpacked(text);
  });
  // Of several blocks, one may be an outsider's text that only looks like a record.
  const record = structuredContent ?? (parts.length === 1 ? parts[0] : undefined);
  return { shown: [parts, structuredContent], record: isError ? undefined : record };
}

const QUOTED_DATA = /["']: ?["'[{]|^\s*\[["']/;

/** Undoes the escapes of JSON or a Python literal within a text, where `\n` would run into the next word. */
export function unescaped(text: string): string {
  if (!text.includes("\\") || !QUOTED_DATA.test(text)) return text;
  return text.replace(/\\(?:u([\da-fA-F]{4})|([nrt])|(["'/\\]))/g, (_, code?: string, space?: string, char?: string) =>
    code ? String.fromCharCode(parseInt(code, 16)) : space ? (space === "n" ? "\n" : " ") : (char as string),
  );
}
