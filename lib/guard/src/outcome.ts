import { codeOf, isFetchResponse, statusOf } from "./http.js";
import { fits } from "./json.js";
import { type Details, type Json, LIMITS, type Report } from "./wire.js";

export type Outcome = { result: unknown } | { error: unknown };

const EXCERPT_LENGTH = 1_000_000;

/** The nearest JSON to any value, for the record. It leaves the value as it is: no stream or iterator is read. */
export function describe(root: unknown): Json {
  const ancestors = new Set<unknown>();
  let leastBytes = 0;

  function visit(value: unknown): Json {
    leastBytes += typeof value === "string" ? value.length + 2 : 2;
    if (value == null) return null;
    if (typeof value === "string" || typeof value === "boolean") return value;
    if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
    if (typeof value === "bigint") return String(value);
    if (typeof value !== "object") return `[${typeof value}]`;
    if (ancestors.has(value)) return "[circular]";
    if (ancestors.size + 2 > LIMITS.nesting) return "[nested too deeply]";
    if (leastBytes + (Array.isArray(value) ? value.length : 0) > LIMITS.resultBytes) return "[too large]";
    ancestors.add(value);
    try {
      return visitObject(value);
    } catch {
      return "[unreadable]";
    } finally {
      ancestors.delete(value);
    }
  }

  function visitObject(value: object): Json {
    if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) return `[${value.byteLength} bytes]`;
    // Only these: an HTTP client's error also holds the request, with its credentials. So does axios's response.
    if (value instanceof Error) return visitObject({ name: value.name, message: value.message, code: codeOf(value) });
    if ("config" in value && "data" in value && statusOf(value))
      return visitObject({ status: statusOf(value), data: value.data });
    if (Array.isArray(value) || value instanceof Set || value instanceof Map)
      return Array.from<unknown, Json>(value, visit);
    // got's response is a stream that has been read.
    if ("rawBody" in value && "body" in value && statusOf(value))
      return visitObject({ status: statusOf(value), body: value.body });
    if (Symbol.asyncIterator in value) return "[stream]";
    if (isFetchResponse(value)) return { status: value.status, url: value.url };
    if ("toJSON" in value && typeof value.toJSON === "function") return visit((value.toJSON as () => unknown)());
    const entries = Object.entries(value).filter(([, item]) => item !== undefined && typeof item !== "function");
    return Object.fromEntries(entries.map(([key, item]) => [key, visit(item)]));
  }

  return visit(root);
}

export function errorText(error: unknown): string {
  const text = error instanceof Error ? error.message || error.name : describe(error);
  return (typeof text === "string" ? text : JSON.stringify(text)) || "[no error given]";
}

export const excerpt = (json: string): string => `[could not be recorded whole] ${json.slice(0, EXCERPT_LENGTH)}`;

/** The bodies to try in turn: the whole outcome if it fits, then its start as plain text, which vouches for nothing. */
export function* reportBodies(outcome: Outcome, details: Details = {}): Generator<string> {
  const body = (value: Json, more = details): string =>
    JSON.stringify({
      ...("error" in outcome ? { error: value ?? "[no error given]" } : { result: value }),
      ...more,
    } satisfies Report);
  const whole = body(describe("error" in outcome ? outcome.error : outcome.result));
  if (fits(whole, LIMITS.resultBytes)) yield whole;
  yield body(excerpt(whole));
  if (details.effects) yield body(excerpt(whole), { ...details, effects: [excerpt(JSON.stringify(details.effects))] });
}
