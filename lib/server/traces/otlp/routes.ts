import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import type { Json } from "@/lib/contracts/common";
import { type Imported, TRACE_LIMITS } from "@/lib/contracts/traces";
import { permit } from "../../http/access";
import { readLosslessJson } from "../../http/json";
import { ApiError } from "../../http/problem";
import { logError } from "../../log";
import type { Services } from "../../services";
import { checkKey } from "../../tasks/standing";
import type { Metrics } from "../metrics";
import { spanReaders } from "./request";
import { storeSpans } from "./store";

const PROTOBUF = "application/x-protobuf";
const TOO_LARGE = `The body is larger than the limit of ${TRACE_LIMITS.requestBytes / 2 ** 20} MiB. Send smaller batches.`;
const WAITING = { requests: 1000, bytes: 128_000_000 };
/** google.rpc.Code, by HTTP status. Any other refusal is INVALID_ARGUMENT. */
const RPC_CODES: Record<number, number> = { 401: 16, 403: 7, 413: 8, 500: 13, 503: 14 };

const utf8 = new TextDecoder("utf-8", { fatal: true });
const protobuf = (): Promise<typeof import("./protobuf")> => import("./protobuf");
const typeOf = ({ headers }: FastifyRequest): string =>
  headers["content-type"]?.split(";")[0]?.trim().toLowerCase() ?? "";

async function unzipped({ headers, body = Buffer.alloc(0) }: FastifyRequest): Promise<Buffer> {
  const encoding = headers["content-encoding"]?.trim().toLowerCase() || "identity";
  if (encoding === "identity") return body as Buffer;
  if (encoding !== "gzip") throw new ApiError(415, "The Content-Encoding must be gzip, or left out.");
  return promisify(gunzip)(body as Buffer, { maxOutputLength: TRACE_LIMITS.requestBytes }).catch(
    (error: NodeJS.ErrnoException) => {
      throw error.code === "ERR_BUFFER_TOO_LARGE"
        ? new ApiError(413, TOO_LARGE)
        : new ApiError(400, `The body is not gzip: ${error.message}.`);
    },
  );
}

async function decoded(request: FastifyRequest): Promise<Json> {
  const type = typeOf(request);
  if (type === PROTOBUF) return (await protobuf()).decodeRequest(await unzipped(request));
  if (type !== "application/json") throw new ApiError(415, `The Content-Type must be ${PROTOBUF} or application/json.`);
  const bytes = await unzipped(request);
  try {
    return readLosslessJson(utf8.decode(bytes));
  } catch (error) {
    throw error instanceof TypeError ? new ApiError(400, "The body is not UTF-8 text.") : error;
  }
}

function refusalOf(error: FastifyError): ApiError {
  if (error instanceof ApiError) return error;
  const { statusCode = 500, message } = error;
  if (statusCode < 500) return new ApiError(statusCode, statusCode === 413 ? TOO_LARGE : message);
  logError("receiving spans", error);
  return new ApiError(500, "The server failed. Its log has the cause.");
}

/** OTLP wants a google.rpc.Status, encoded as the request was. In JSON it is a problem document as well. */
async function sendStatus(error: FastifyError, request: FastifyRequest, reply: FastifyReply): Promise<unknown> {
  const { status, message, problem, extra } = refusalOf(error);
  const code = RPC_CODES[status] ?? 3;
  if (extra.retryAfterSeconds) reply.header("retry-after", extra.retryAfterSeconds);
  if (status === 401) reply.header("www-authenticate", "Bearer");
  if (status === 413) reply.removeHeader("connection");
  reply.code(status);
  if (typeOf(request) !== PROTOBUF) return reply.send({ ...problem, code, message });
  return reply.type(PROTOBUF).send((await protobuf()).encodeStatus(code, message));
}

/** These routes take bytes and answer as OTLP does, so they have a scope of their own. */
export function addOtlp(scope: FastifyInstance, services: Services, metrics: Metrics): void {
  const { credentials, ledger } = services;
  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser("*", { parseAs: "buffer" }, (_, body, done) => done(null, body));

  // Two at a time keep the database fed, and bound what is unzipped in memory.
  const lanes: Promise<unknown>[] = [Promise.resolve(), Promise.resolve()];
  const waiting = { requests: 0, bytes: 0 };

  async function receive(request: FastifyRequest): Promise<Imported> {
    const { caller } = request;
    if (caller?.kind === "agent") await ledger.run((turn) => checkKey(turn, caller));
    const bytes = (request.body as Buffer | undefined)?.length ?? 0;
    if (waiting.requests >= WAITING.requests || waiting.bytes > WAITING.bytes)
      throw new ApiError(503, "Too many spans are waiting to be stored.", { retryAfterSeconds: 2 });
    waiting.requests++;
    waiting.bytes += bytes;
    const agent = caller?.kind === "agent" ? caller.agent : null;
    const work = (lanes.shift() as Promise<unknown>).then(async () =>
      storeSpans(services, agent, spanReaders(await decoded(request))),
    );
    lanes.push(work.catch(() => {}));
    const imported = await work.finally(() => {
      waiting.requests--;
      waiting.bytes -= bytes;
    });
    metrics.countSpans(imported);
    return imported;
  }

  const admitting = (adminsToo: boolean) => async (request: FastifyRequest) => {
    const caller = await credentials.identify(request.headers);
    permit(caller, adminsToo && caller.kind === "staff" ? "data:manage" : "agent key");
    request.caller = caller;
  };
  const bodyLimit = TRACE_LIMITS.requestBytes;

  scope.post(
    "/v1/traces",
    { bodyLimit, onRequest: admitting(false), errorHandler: (...failure) => void sendStatus(...failure) },
    async (request, reply) => {
      const { rejected, why = "" } = await receive(request);
      if (typeOf(request) !== PROTOBUF)
        return rejected > 0 ? { partialSuccess: { rejectedSpans: String(rejected), errorMessage: why } } : {};
      reply.type(PROTOBUF);
      return rejected > 0 ? (await protobuf()).encodePartialSuccess(rejected, why) : Buffer.alloc(0);
    },
  );

  scope.post("/v1/traces/import", { bodyLimit, onRequest: admitting(true) }, receive);
}
