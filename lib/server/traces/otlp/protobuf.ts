import protobuf from "protobufjs/minimal.js";
import type { Json, JsonObject } from "@/lib/contracts/common";
import { LIMITS } from "@/lib/contracts/limits";
import { ApiError } from "../../http/problem";

/** An empty message takes two bytes on the wire and thirty times that in memory, so their number is limited too. */
const MAX_MESSAGES = 3_000_000;
const LENGTH_DELIMITED = 2;

const bytes = (reader: protobuf.Reader): Buffer => reader.bytes() as Buffer;

/** Each with its wire type, and read as OTLP's JSON has it. */
const SCALARS = {
  text: [LENGTH_DELIMITED, (reader) => bytes(reader).toString()],
  id: [LENGTH_DELIMITED, (reader) => bytes(reader).toString("hex")],
  bytes: [LENGTH_DELIMITED, (reader) => bytes(reader).toString("base64")],
  bool: [0, (reader) => reader.bool()],
  enum: [0, (reader) => reader.int32()],
  int64: [0, (reader) => (reader.int64() as { toString(): string }).toString()],
  time: [1, (reader) => (reader.fixed64() as { toString(): string }).toString()],
  double: [1, (reader) => String(reader.double())],
} satisfies Record<string, [number, (reader: protobuf.Reader) => Json]>;

type Field = [name: string, type: string, repeated?: "list"];
const ATTRIBUTES: Field = ["attributes", "KeyValue", "list"];

/** The fields of opentelemetry-proto's ExportTraceServiceRequest that are kept, by their numbers. */
const MESSAGES: Record<string, Record<number, Field>> = {
  Request: { 1: ["resourceSpans", "ResourceSpans", "list"] },
  ResourceSpans: { 1: ["resource", "Resource"], 2: ["scopeSpans", "ScopeSpans", "list"] },
  Resource: { 1: ATTRIBUTES },
  ScopeSpans: { 1: ["scope", "Scope"], 2: ["spans", "Span", "list"] },
  Scope: { 1: ["name", "text"], 2: ["version", "text"] },
  Span: {
    1: ["traceId", "id"],
    2: ["spanId", "id"],
    4: ["parentSpanId", "id"],
    5: ["name", "text"],
    7: ["startTimeUnixNano", "time"],
    8: ["endTimeUnixNano", "time"],
    9: ATTRIBUTES,
    11: ["events", "Event", "list"],
    13: ["links", "Link", "list"],
    15: ["status", "Status"],
  },
  Event: { 1: ["timeUnixNano", "time"], 2: ["name", "text"], 3: ATTRIBUTES },
  Link: { 1: ["traceId", "id"], 2: ["spanId", "id"], 4: ATTRIBUTES },
  Status: { 2: ["message", "text"], 3: ["code", "enum"] },
  KeyValue: { 1: ["key", "text"], 2: ["value", "AnyValue"] },
  AnyValue: {
    1: ["stringValue", "text"],
    2: ["boolValue", "bool"],
    3: ["intValue", "int64"],
    4: ["doubleValue", "double"],
    5: ["arrayValue", "ArrayValue"],
    6: ["kvlistValue", "KeyValueList"],
    7: ["bytesValue", "bytes"],
  },
  ArrayValue: { 1: ["values", "AnyValue", "list"] },
  KeyValueList: { 1: ["values", "KeyValue", "list"] },
};

/** Gives the request in the shape of its JSON form. */
export function decodeRequest(body: Buffer): Json {
  const reader = protobuf.Reader.create(body);
  let count = 0;

  function readMessage(fields: Record<number, Field>, end: number, depth: number): JsonObject {
    if (++count > MAX_MESSAGES) throw new ApiError(413, "The request has too many parts. Send smaller batches.");
    if (depth > LIMITS.nesting) throw new Error(`it is nested deeper than ${LIMITS.nesting} levels`);
    const message: JsonObject = {};
    while (reader.pos < end) {
      const tag = reader.uint32();
      const field = fields[tag >>> 3];
      if (tag >>> 3 === 0) throw new Error("a field has the number 0");
      if (!field) {
        reader.skipType(tag & 7);
        continue;
      }
      const [name, type, repeated] = field;
      const inner = MESSAGES[type];
      const scalar = SCALARS[type as keyof typeof SCALARS];
      if ((tag & 7) !== (inner ? LENGTH_DELIMITED : scalar[0])) throw new Error(`${name} has the wrong wire type`);
      const value = inner ? readMessage(inner, reader.uint32() + reader.pos, depth + 1) : scalar[1](reader);
      if (repeated) ((message[name] ??= []) as Json[]).push(value);
      else message[name] = value;
    }
    if (reader.pos > end) throw new Error("a field runs past its message");
    return message;
  }

  try {
    return readMessage(MESSAGES.Request as Record<number, Field>, body.length, 0);
  } catch (error) {
    if (error instanceof ApiError) throw error;
    throw new ApiError(400, `The body is not an OTLP trace request in protobuf: ${(error as Error).message}.`);
  }
}

const tagOf = (field: number, wireType: number): number => (field << 3) | wireType;

/** google.rpc.Status and ExportTracePartialSuccess are both a number and then a text. */
export const encodeStatus = (number: number, text: string): Uint8Array =>
  protobuf.Writer.create().uint32(tagOf(1, 0)).uint32(number).uint32(tagOf(2, LENGTH_DELIMITED)).string(text).finish();

export const encodePartialSuccess = (rejected: number, why: string): Uint8Array =>
  protobuf.Writer.create().uint32(tagOf(1, LENGTH_DELIMITED)).bytes(encodeStatus(rejected, why)).finish();
