import { isObject } from "./json.js";
import type { Outcome } from "./outcome.js";
import { unlessAborted, within } from "./waiting.js";
import type { Details } from "./wire.js";

type Fields = Record<string, unknown>;

const BODY_BYTES = 1_048_576;
const BODY_MS = 2000;
const NOT_A_PAGE = /^(?:audio|video|font|image(?!\/svg))\/|event-stream|octet-stream|\/(?:pdf|g?zip)\b/i;

/** By its tag, since undici and node-fetch bring classes of their own. */
export const isFetchResponse = (value: unknown): value is Response =>
  Object.prototype.toString.call(value) === "[object Response]";

/** An error and what lies behind it. The AI SDK keeps that in `lastError`, and axios leaves it in the signal. */
function causesOf(error: unknown): Fields[] {
  const chain: Fields[] = [];
  for (let link = error; isObject(link) && chain.length < 8;) {
    chain.push(link);
    link = link.cause ?? link.lastError ?? (link.config as RequestInit | undefined)?.signal?.reason;
  }
  return chain;
}

/** A timeout comes first: fetch says only "fetch failed", and leaves the reason to its cause. */
export function codeOf(error: Error): string | undefined {
  const isText = (value: unknown): value is string => typeof value === "string";
  const chain = causesOf(error);
  const words = chain.flatMap(({ code, name }) => [code, name]).filter(isText);
  return (
    words.find((word) => /TimeoutError|TIMEDOUT|_TIMEOUT/.test(word)) ?? chain.map(({ code }) => code).find(isText)
  );
}

export function statusOf(value: object, least = 100): number | undefined {
  const { status, statusCode } = value as Fields;
  return [status, statusCode].find(
    (code): code is number => Number.isInteger(code) && Number(code) >= least && Number(code) < 1000,
  );
}

function retryAfterIn(headers: unknown): number | undefined {
  if (!isObject(headers)) return undefined;
  const header = (name: string): string =>
    String(
      (typeof headers.get === "function"
        ? (headers as unknown as Headers).get(name)
        : (Object.entries(headers).find(([key]) => key.toLowerCase() === name)?.[1] as string | undefined)) ?? "",
    ).trim();
  const text = header("retry-after");
  // A date is in GMT even when it does not say so, and counts from the sender's clock.
  const timeOf = (date: string): number =>
    /\d\d:\d\d/.test(date) ? Date.parse(date.replace(/(\d{4})$/, "$1 GMT")) : NaN;
  const ms = /^\d+(\.\d+)?$/.test(text) ? Number(text) * 1000 : timeOf(text) - (timeOf(header("date")) || Date.now());
  return ms >= 0 ? Math.min(ms, Number.MAX_SAFE_INTEGER) : undefined;
}

/** The HTTP status and Retry-After of a response that a tool returned, or of the one that made its client throw. */
export function answerIn(outcome: Outcome): Details {
  try {
    const isError = "error" in outcome;
    const places = isError
      ? causesOf(outcome.error).flatMap((error) => [error.response, error.$response, error])
      : [outcome.result];
    for (const place of places.filter(isObject)) {
      const headers = place.headers ?? place.responseHeaders;
      // A result's `status` may be an order's, and a process's exit status goes up to 255.
      const status = isError ? statusOf(place, 300) : isObject(headers) && statusOf(place);
      if (status) return { status, retryAfterMs: retryAfterIn(headers) };
    }
  } catch {
    // A getter that throws must not take the tool's outcome with it.
  }
  return {};
}

/** Some versions of Node cancel a body when its clone is collected. */
const clones = new WeakMap<Response, Response>();

/** What to record of a result: for a `Response`, the start of its text too, which its caller can still read. */
export async function readable(result: unknown): Promise<unknown> {
  let body = "";
  let isWhole = false;
  let reader: ReadableStreamDefaultReader<Uint8Array>;
  try {
    if (!isFetchResponse(result) || !result.body?.getReader) return result;
    if (NOT_A_PAGE.test(result.headers.get("content-type") ?? "")) return result;
    const clone = result.clone();
    clones.set(result, clone);
    reader = (clone.body as ReadableStream<Uint8Array>).getReader();
  } catch {
    // The tool has read the body itself.
    return result;
  }
  await within(BODY_MS, undefined, async (limit) => {
    const decoder = new TextDecoder();
    for (let room = BODY_BYTES; room >= 0 && !isWhole;) {
      const { done, value } = await unlessAborted(reader.read(), limit);
      body += decoder.decode(value?.subarray(0, room), { stream: !done });
      room -= value?.length ?? 0;
      isWhole = done;
    }
  }).catch(() => {});
  // This settles only when the caller has finished with the body too.
  reader.cancel().catch(() => {});
  return { status: result.status, url: result.url, body, truncated: !isWhole || undefined };
}
