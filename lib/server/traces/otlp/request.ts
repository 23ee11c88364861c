import { isJsonObject, type Json, type JsonObject } from "@/lib/contracts/common";
import { TRACE_LIMITS } from "@/lib/contracts/traces";
import { ApiError } from "../../http/problem";

/** What is wrong with one span, which costs only that span. */
class Malformed extends Error {}

export interface SpanBody {
  name: string;
  error?: string;
  attributes: JsonObject;
  events?: JsonObject[];
  links?: JsonObject[];
  resource: JsonObject;
  scope?: string;
}

export interface ReadSpan {
  traceId: string;
  spanId: string;
  parentId: string | null;
  startMs: number;
  endMs: number;
  body: SpanBody;
}

type Given = Json | undefined;

/** Stored with each span, so a large one would multiply the request. */
const MAX_SOURCE_CHARS = 32_768;

function objectOf(given: Given, name: string): JsonObject {
  if (given == null || isJsonObject(given)) return given ?? {};
  throw new Malformed(`${name} must be an object`);
}

function listOf(given: Given, name: string): Json[] {
  if (given == null || Array.isArray(given)) return given ?? [];
  throw new Malformed(`${name} must be a list`);
}

const objectsOf = (given: Given, name: string): JsonObject[] =>
  listOf(given, name).map((item) => objectOf(item, `each of ${name}`));

function textOf(given: Given, name: string): string {
  if (given == null || typeof given === "string") return given ?? "";
  throw new Malformed(`${name} must be text`);
}

/** The specification asks for hex, and protobuf's own JSON writers give base64. Null if it is empty or all zeros. */
function idOf(given: Given, name: string, bytes: number): string | null {
  const text = textOf(given, name);
  if (/^0*$/.test(text)) return null;
  if (text.length === bytes * 2 && /^[\da-f]+$/i.test(text)) return text.toLowerCase();
  const isBase64 = /^[\w+/-]+={1,2}$/.test(text) || (/^[\w+/-]+$/.test(text) && !/^[\da-f]+$/.test(text));
  const decoded = Buffer.from(isBase64 ? text : "", "base64");
  if (decoded.length !== bytes) throw new Malformed(`${name} must be ${bytes * 2} hex digits`);
  return decoded.some(Boolean) ? decoded.toString("hex") : null;
}

function timeOf(given: Given, name: string): number {
  const nanoseconds = typeof given === "string" || typeof given === "number" ? Number(given) : given == null ? 0 : NaN;
  if (!(nanoseconds >= 0 && nanoseconds < 2 ** 64)) throw new Malformed(`${name} must be nanoseconds since 1970`);
  return Math.round(nanoseconds / 1000) / 1000;
}

function valueOf(given: Given): Json {
  const { stringValue, boolValue, intValue, doubleValue, arrayValue, kvlistValue, bytesValue } = objectOf(
    given,
    "a value",
  );
  if (intValue != null) return Number.isSafeInteger(Number(intValue)) ? Number(intValue) : intValue;
  if (doubleValue != null) return Number.isFinite(Number(doubleValue)) ? Number(doubleValue) : doubleValue;
  if (arrayValue != null) return listOf(objectOf(arrayValue, "arrayValue").values, "values").map(valueOf);
  if (kvlistValue != null) return attributesOf(objectOf(kvlistValue, "kvlistValue").values);
  return stringValue ?? boolValue ?? bytesValue ?? null;
}

const attributesOf = (given: Given): JsonObject =>
  Object.fromEntries(objectsOf(given, "attributes").map(({ key, value }) => [textOf(key, "key"), valueOf(value)]));

function spanOf(span: JsonObject, source: Pick<SpanBody, "resource" | "scope">): ReadSpan {
  const [traceId, spanId] = [idOf(span.traceId, "traceId", 16), idOf(span.spanId, "spanId", 8)];
  if (!traceId || !spanId) throw new Malformed("traceId and spanId must be given, and not all zeros");
  const endMs = timeOf(span.endTimeUnixNano, "endTimeUnixNano");
  const startMs = timeOf(span.startTimeUnixNano, "startTimeUnixNano") || endMs;
  const { code, message } = objectOf(span.status, "status");
  const events = objectsOf(span.events, "events").map(({ name, timeUnixNano, attributes }) => ({
    name: textOf(name, "name"),
    at: new Date(timeOf(timeUnixNano, "timeUnixNano")).toISOString(),
    attributes: attributesOf(attributes),
  }));
  const links = objectsOf(span.links, "links").map((link) => ({
    traceId: idOf(link.traceId, "traceId", 16),
    spanId: idOf(link.spanId, "spanId", 8),
    attributes: attributesOf(link.attributes),
  }));
  const body: SpanBody = {
    name: textOf(span.name, "name"),
    error: code === 2 || code === "2" || code === "STATUS_CODE_ERROR" ? textOf(message, "message") : undefined,
    attributes: attributesOf(span.attributes),
    events: events.length > 0 ? events : undefined,
    links: links.length > 0 ? links : undefined,
    ...source,
  };
  return {
    traceId,
    spanId,
    parentId: idOf(span.parentSpanId, "parentSpanId", 8),
    startMs,
    endMs: Math.max(startMs, endMs),
    body,
  };
}

function readers(request: Json): (() => ReadSpan | string)[] {
  if (!isJsonObject(request)) throw new Malformed("it must be an object with resourceSpans");
  return objectsOf(request.resourceSpans, "resourceSpans").flatMap((ofResource) => {
    const resource = attributesOf(objectOf(ofResource.resource, "resource").attributes);
    const resourceChars = JSON.stringify(resource).length;
    return objectsOf(ofResource.scopeSpans, "scopeSpans").flatMap(({ scope: given, spans }) => {
      const { name, version } = objectOf(given, "scope");
      const scope = `${textOf(name, "name")} ${textOf(version, "version")}`.trim();
      return listOf(spans, "spans").map((span) => () => {
        if (resourceChars + scope.length > MAX_SOURCE_CHARS)
          return `a resource must not exceed ${MAX_SOURCE_CHARS} characters`;
        try {
          return spanOf(objectOf(span, "a span"), { resource, scope: scope || undefined });
        } catch (error) {
          if (error instanceof Malformed) return error.message;
          throw error;
        }
      });
    });
  });
}

/** Checks a request's outline. Each function then reads one span, or says what is wrong with it. */
export function spanReaders(request: Json): (() => ReadSpan | string)[] {
  try {
    const spans = readers(request);
    if (spans.length <= TRACE_LIMITS.requestSpans) return spans;
    throw new ApiError(413, `The request has more than ${TRACE_LIMITS.requestSpans} spans. Send smaller batches.`);
  } catch (error) {
    throw error instanceof Malformed
      ? new ApiError(400, `The body is not an OTLP trace request: ${error.message}.`)
      : error;
  }
}
