import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { newShell } from "../cli/setup";
import { ADMIN_TOKEN } from "../support/api";
import { useServer } from "../support/server";
import { hexId, POLICY, requestOf, span } from "./spans";

const server = useServer(POLICY);

test("each way of saving a trace gives the same spans", async () => {
  const shell = newShell({ HALTLINE_URL: server.url, HALTLINE_TOKEN: ADMIN_TOKEN });
  const json = (value: unknown) => JSON.stringify(value).replaceAll('"BIG"', "9007199254740993");
  const forms: Record<string, (a: object, b: object) => string | Uint8Array> = {
    list: (a, b) => json([requestOf(a), requestOf(b)]),
    lines: (a, b) => `${json(requestOf(a))}\r\n{"resourceLogs":[]}\r\n\r\n${json(requestOf(b))}`,
    pretty: (a, b) =>
      [a, b].map((one) => JSON.stringify(requestOf(one), null, 2).replace('"BIG"', "9007199254740993")).join("\n"),
    zipped: (a, b) => gzipSync(json(requestOf(a, b))),
    utf16: (a, b) => Buffer.from(`\ufeff\n${json(requestOf(a, b))}`, "utf16le"),
    snake: (a, b) =>
      json(requestOf(a, b)).replace(/"\w+":/g, (key) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)),
    tempo: (a, b) => json({ batches: [{ instrumentationLibrarySpans: [{ spans: [a, b] }] }] }),
    jaeger: (a, b) => json({ result: requestOf(a, b) }),
  };
  const traces = Object.entries(forms).map(([name, save]) => {
    const traceId = hexId(16);
    const root = span(traceId, "根", {}, { attributes: [{ key: "my_key", value: { intValue: "BIG" } }] });
    shell.write(name, save(root, span(traceId, "child", {}, { parentSpanId: root.spanId })));
    return { traceId, root };
  });
  const binary = hexId(16);
  shell.write("binary", Buffer.from(`0a231221121f0a10${binary}1208${hexId(8)}2a0178`, "hex"));

  const { status, stdout } = await shell.run(["traces", "import", ...Object.keys(forms), "binary"]);
  expect([status, stdout.match(/^Imported 2 spans of 1 trace\.$/gm)?.length]).toEqual([0, traces.length]);
  for (const { traceId, root } of traces) {
    const { spans } = await server.admin.get(`/v1/traces/${traceId}`);
    expect(spans).toContainEqual(expect.objectContaining({ name: "child", parentSpanId: root.spanId, agent: null }));
    const { parts } = await server.admin.get(`/v1/traces/${traceId}/spans/${root.spanId}`);
    expect(parts).toMatchObject({ name: "根", attributes: { my_key: "9007199254740993" } });
  }
  expect((await server.admin.get(`/v1/traces/${binary}`)).spans).toMatchObject([{ name: "x" }]);
});

test("an agent's key imports too, and what cannot be imported is named", async () => {
  const shell = newShell({ HALTLINE_URL: server.url, HALTLINE_KEY: await server.key("worker") });
  const good = span(hexId(16), "good");
  const run = (input: unknown) =>
    shell.run(["traces", "import", "-"], { input: typeof input === "string" ? input : JSON.stringify(input) });
  const refusal = (stderr: string) => ({ status: 2, stderr: expect.stringContaining(stderr) });
  const [partly, cut, foreign] = await Promise.all([
    run(requestOf(good, { name: "no ids" })),
    run('{}\n{"resourceSpans": ['),
    run({ data: [] }),
  ]);
  expect([partly, cut, foreign]).toMatchObject([
    refusal("refused 1 span"),
    refusal("at line 2"),
    refusal("resourceSpans is missing"),
  ]);
  expect((await server.admin.get(`/v1/traces/${good.traceId}`)).spans).toMatchObject([{ agent: "worker" }]);
});
