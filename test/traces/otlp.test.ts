import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { ROOT_CONTEXT, SpanStatusCode, trace } from "@opentelemetry/api";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Trace, TraceSummary } from "@/lib/contracts/traces";
import { ADMIN_TOKEN } from "../support/api";
import { useServer } from "../support/server";
import { hexId, POLICY, requestOf, span } from "./spans";

const server = useServer(POLICY);
const PROTOBUF = { "content-type": "application/x-protobuf" };
const SAMPLES = join(import.meta.dirname, "../../../shared/data/otlp");

async function post(body: unknown, headers: object = {}, agent = "worker", path = "/v1/traces") {
  const response = await fetch(server.url + path, {
    method: "POST",
    headers: { authorization: `Bearer ${await server.key(agent)}`, "content-type": "application/json", ...headers },
    body: body instanceof Uint8Array || typeof body === "string" ? (body as BodyInit) : JSON.stringify(body),
  });
  return { status: response.status, type: response.headers.get("content-type"), text: await response.text() };
}
const read = (traceId: string): Promise<Trace> => server.admin.get(`/v1/traces/${traceId}`);
const summary = async (traceId: string): Promise<TraceSummary> =>
  (await server.admin.get("/v1/traces")).items.find((item: TraceSummary) => item.traceId === traceId);

test.each([
  ["protobuf", ProtobufExporter, "none"],
  ["protobuf", ProtobufExporter, "gzip"],
  ["JSON", JsonExporter, "none"],
  ["JSON", JsonExporter, "gzip"],
])("the official %s exporter's tree arrives whole (%#)", async (_, Exporter, compression) => {
  const headers = { authorization: `Bearer ${await server.key("worker")}` };
  const exporter = new Exporter({ url: `${server.url}/v1/traces`, headers, compression: compression as never });
  const provider = new BasicTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter)] });
  const tracer = provider.getTracer("tests", "1.0");
  const root = tracer.startSpan("invoke_agent 客服", { attributes: { "gen_ai.operation.name": "invoke_agent" } });
  const attributes = {
    "gen_ai.operation.name": "chat",
    "gen_ai.request.model": "m-1",
    "gen_ai.usage.input_tokens": 120,
    "gen_ai.usage.output_tokens": 30,
    ...{ temperature: 0.5, offset: -7, stream: false, stops: ["a", "b"] },
  };
  const links = [{ context: root.spanContext() }];
  const chat = tracer.startSpan("chat", { attributes, links }, trace.setSpan(ROOT_CONTEXT, root));
  chat.addEvent("retry", { attempt: 2 }).setStatus({ code: SpanStatusCode.ERROR, message: "overloaded" }).end();
  await provider.forceFlush();
  const { traceId, spanId } = root.spanContext();
  expect(await summary(traceId)).toMatchObject({ name: "chat", spans: 1 });
  root.end();
  await provider.shutdown();

  const { spans } = await read(traceId);
  expect(spans).toHaveLength(2);
  expect(spans.find((each) => each.spanId === spanId)).toMatchObject({
    parentSpanId: null,
    operation: "agent",
    agent: "worker",
  });
  const child = spans.find((each) => each.spanId !== spanId)!;
  expect(child).toMatchObject({ parentSpanId: spanId, operation: "model", model: "m-1", tokens: 150, failed: true });
  expect(Math.abs(child.startMs - Date.now())).toBeLessThan(60_000);
  expect((await server.admin.get(`/v1/traces/${traceId}/spans/${child.spanId}`)).parts).toMatchObject({
    ...{ attributes, error: "overloaded", scope: "tests 1.0" },
    ...{ events: [{ name: "retry", attributes: { attempt: 2 } }], links: [{ traceId, spanId }] },
  });
  expect(await summary(traceId)).toMatchObject({ name: "invoke_agent 客服", spans: 2, guarded: false });
});

test.skipIf(!existsSync(SAMPLES))(
  "agent-prism's saved traces keep their trees, sent backwards and twice (needs ../shared)",
  async () => {
    for (const [file, count, tokens] of [
      ["rag_earnings_agent.json", 18, 648],
      ["smol_deep_research_agent.json", 8, 25_074],
    ] as const) {
      const requests = JSON.parse(readFileSync(join(SAMPLES, file), "utf8"));
      for (const request of [...requests.toReversed(), ...requests]) expect((await post(request)).text).toBe("{}");
      const traceId = Buffer.from(requests[0].resourceSpans[0].scopeSpans[0].spans[0].traceId, "base64").toString(
        "hex",
      );
      const { spans } = await read(traceId);
      const ids = spans.map(({ spanId }) => spanId);
      expect(spans.filter(({ parentSpanId }) => !ids.includes(parentSpanId!)).map(({ name }) => name)).toEqual([
        "main",
      ]);
      expect(spans.reduce((sum, each) => sum + (each.tokens ?? 0), 0)).toBe(tokens);
      expect([spans.length, (await summary(traceId)).spans]).toEqual([count, count]);
    }
  },
);

test("spans count once, in whatever order and however often they come", async () => {
  const batches = fc.array(fc.array(fc.nat(11), { minLength: 1 }), { minLength: 1, maxLength: 5 });
  const property = fc.asyncProperty(batches, async (picks) => {
    const traceId = hexId(16);
    const all = Array.from({ length: 12 }, (_, index) => span(traceId, `s${index}`));
    await Promise.all(picks.map((batch) => post(requestOf(...batch.map((index) => all[index])))));
    const sent = [...new Set(picks.flat())].map((index) => `s${index}`).sort();
    expect((await read(traceId)).spans.map(({ name }) => name).sort()).toEqual(sent);
    expect((await summary(traceId)).spans).toBe(sent.length);
  });
  await fc.assert(property, { seed: 5, numRuns: 12 });
});

test("a bad span costs only itself, and an agent cannot replace another's", async () => {
  const traceId = hexId(16);
  const good = span(traceId, "good\u0000\ud800");
  const bad = [
    span("0".repeat(32), "a"),
    span(traceId, "b", {}, { spanId: "xyz" }),
    span(traceId, "c", {}, { attributes: 1 }),
    7,
  ];
  expect(JSON.parse((await post(requestOf(good, ...bad))).text).partialSuccess.rejectedSpans).toBe("4");
  const { partialSuccess } = JSON.parse((await post(requestOf({ ...good, name: "forged" }), {}, "planner")).text);
  expect(partialSuccess).toEqual({ rejectedSpans: "1", errorMessage: expect.stringContaining("another agent") });
  expect((await read(traceId)).spans).toMatchObject([{ name: good.name, agent: "worker" }]);
  // One resource with one scope with one empty span.
  const answer = await post(Buffer.from("0a0412021200", "hex"), PROTOBUF);
  expect([answer.status, answer.text.slice(2, 4)]).toEqual([200, "\x08\x01"]);
});

test("broken and oversized requests get the status that OTLP asks for, in their own encoding", async () => {
  const bomb = gzipSync(Buffer.alloc(33 * 2 ** 20, " "), { level: 1 });
  const gzip = { "content-encoding": "gzip" };
  const cases: [unknown, object, number][] = [
    ["{}", {}, 200],
    [Buffer.alloc(0), PROTOBUF, 200],
    ["{", {}, 400],
    ["[]", {}, 400],
    [{ resourceSpans: "none" }, {}, 400],
    [Buffer.from([0xff, 0xfe]), {}, 400],
    [Buffer.from("0a7f01", "hex"), PROTOBUF, 400],
    ["not protobuf at all", PROTOBUF, 400],
    ["{}", gzip, 400],
    [bomb, gzip, 413],
    [Buffer.alloc(33 * 2 ** 20), PROTOBUF, 413],
    ["{}", { "content-type": "text/plain" }, 415],
    ["{}", { "content-encoding": "br" }, 415],
    ["{}", { authorization: "Bearer wrong" }, 401],
    ["", { ...PROTOBUF, authorization: "Bearer wrong" }, 401],
    ["{}", { authorization: `Bearer ${ADMIN_TOKEN}` }, 403],
  ];
  for (const [index, [body, headers, status]] of cases.entries()) {
    const answer = await post(body, headers);
    const isProtobuf = Object.values(headers).includes(PROTOBUF["content-type"]);
    expect([index, answer.status, answer.type?.split(";")[0]]).toEqual([
      index,
      status,
      isProtobuf ? PROTOBUF["content-type"] : "application/json",
    ]);
    if (status !== 200) expect(answer.text).toMatch(isProtobuf ? /^\p{Cc}.{3,}[a-z]/su : /"code":\d+,"message":"\w/);
  }
});

test("only an agent or an admin imports, and a revoked key sends nothing", async () => {
  const { id, key } = await server.admin.post("/v1/agents/planner/keys");
  const statusFor = async (token: string | undefined, path = "/v1/traces/import") =>
    (await server.as(token).send("POST", path, {})).status;
  const callers = [
    key,
    ADMIN_TOKEN,
    (await server.person("reviewer")).token,
    (await server.task("worker")).token,
    undefined,
  ];
  expect(await Promise.all(callers.map((token) => statusFor(token)))).toEqual([200, 200, 403, 403, 401]);
  await server.admin.delete(`/v1/agents/planner/keys/${id}`);
  expect(await statusFor(key, "/v1/traces")).toBe(401);
});

test("secrets and marked fields in a span are not stored", async () => {
  const traceId = hexId(16);
  const secret = "s3cr3t-Pa55w0rd-91";
  await post(
    requestOf(
      span(traceId, `GET https://bob:${secret}@example.com`, { password: secret, "input.value": '{"pin":"880417"}' }),
    ),
  );
  const stored = await server.sql(`SELECT encode(head || body, 'escape') AS text FROM "Span" WHERE "traceId" = $1`, [
    traceId,
  ]);
  expect(stored[0].text).toContain("example.com");
  expect(stored[0].text).not.toMatch(/s3cr3t|880417/);
});
