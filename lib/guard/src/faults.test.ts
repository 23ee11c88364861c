import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { inspect } from "node:util";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createGuard, HaltlineError, RequestError, UnavailableError } from "./index.js";

const decision = (verdict, more = {}) => ({
  id: "call-1",
  verdict,
  reason: { code: "tier", message: "Because." },
  argsHash: "hash-1",
  ...more,
});
const drop = (response) => response.socket.destroy();
const hang = () => {};
const status =
  (code, headers = {}, body = "") =>
  (response) =>
    response.writeHead(code, headers).end(body);

/** A stand-in server. Each route, named by its last word, gives its answers in turn and then repeats the last. */
async function standIn(script, options = {}) {
  const routes = {
    tasks: [{ id: "task-1", traceId: "trace-1", token: "task-token" }],
    result: [{}],
    cancel: [decision("deny")],
    ...script,
  };
  const seen = [];
  const server = createServer(async (request, response) => {
    const route = request.url.split("?")[0].split("/").at(-1);
    seen.push({ route, key: request.headers["idempotency-key"], body: await text(request) });
    const answers = routes[route] ?? [status(404)];
    const answer = answers.length > 1 ? answers.shift() : answers[0];
    if (typeof answer === "function") answer(response);
    else response.end(JSON.stringify(answer));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  onTestFinished(() => server.close().closeAllConnections());
  const onError = vi.fn();
  const url = `http://127.0.0.1:${server.address().port}`;
  const task = await createGuard({ url, key: "agent-key", timeoutMs: 5000, onError, ...options }).startTask();
  const tool = vi.fn(async (args) => ({ done: args }));
  const sent = (route) => seen.filter((request) => request.route === route);
  return { task, tool, guarded: task.wrap("refund", tool), sent, onError };
}

describe("the tool never runs", () => {
  test.each([
    ["an empty answer", status(200)],
    ["a web page", status(200, {}, "<html>allow</html>")],
    ["null", status(200, {}, "null")],
    ["a bare verdict", { verdict: "allow" }],
    ["a verdict in capitals", decision("ALLOW")],
    ["a verdict in a list", decision(["allow"])],
    ["no reason", decision("allow", { reason: null })],
    ["no id", decision("allow", { id: "" })],
    ["an edit that is no object", decision("allow", { edit: "x" })],
    ["another success status", status(202, {}, JSON.stringify(decision("allow")))],
    ["a redirect to an allow", status(307, { location: "/elsewhere" })],
  ])("on %s", async (_name, answer) => {
    const { guarded, tool, sent } = await standIn({ calls: [answer], elsewhere: [decision("allow")] });
    await expect(guarded({})).rejects.toMatchObject({ name: "UnavailableError", code: "malformed" });
    expect(tool).not.toHaveBeenCalled();
    expect(sent("elsewhere")).toEqual([]);
  });

  test.each([
    ["dropped connections", drop],
    ["silence", hang],
    ["a body that never ends", (response) => response.write(JSON.stringify(decision("allow")))],
    ["a server error that says allow", status(500, {}, JSON.stringify(decision("allow")))],
    ["a server that stays busy", status(503, { "retry-after": "3600" })],
  ])("on %s", async (_name, answer) => {
    const { guarded, tool } = await standIn({ calls: [answer] }, { timeoutMs: 800 });
    await expect(guarded({})).rejects.toMatchObject({ name: "UnavailableError", code: "unreachable" });
    expect(tool).not.toHaveBeenCalled();
  });

  test.each([
    ["another call", { id: "call-2" }],
    ["other arguments", { argsHash: "hash-2" }],
  ])("when the approval is for %s, and the hold is withdrawn", async (_name, other) => {
    const { guarded, tool, sent } = await standIn({ calls: [decision("hold")], claim: [decision("allow", other)] });
    await expect(guarded({})).rejects.toMatchObject({ code: "malformed" });
    expect(tool).not.toHaveBeenCalled();
    expect(sent("cancel")).toHaveLength(1);
  });

  test("when the server stays away past the hold's deadline", async () => {
    const held = decision("hold", { expiresAt: new Date().toISOString() });
    const { guarded, tool } = await standIn({ calls: [held], claim: [drop] }, { timeoutMs: 800 });
    await expect(guarded({})).rejects.toThrow(UnavailableError);
    expect(tool).not.toHaveBeenCalled();
  });

  test("when a renewed token is refused too", async () => {
    const tokens = [{ id: "task-1", traceId: "trace-1", token: "new" }];
    const { guarded, tool, sent } = await standIn({ calls: [status(401)], tokens });
    await expect(guarded({})).rejects.toThrow(RequestError);
    expect(tool).not.toHaveBeenCalled();
    expect(sent("calls")).toHaveLength(2);
  });
});

test("retries keep their invocation's Idempotency-Key, and the next invocation draws another", async () => {
  const { guarded, tool, sent } = await standIn({ calls: [drop, status(503), status(502), decision("allow")] });
  await guarded({});
  await guarded({});
  const keys = sent("calls").map(({ key }) => key);
  expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 0, 0, 0, 4]);
  expect(tool).toHaveBeenCalledTimes(2);
});

test("a reviewer's edit reaches the tool, and leaves the caller's object alone", async () => {
  const edited = decision("allow", { argsHash: "hash-2", edit: { amount: 5, cc: null } });
  const { guarded } = await standIn({ calls: [decision("hold")], claim: [decision("hold"), edited] });
  const args = { amount: 500, cc: "x", to: "y" };
  expect(await guarded(args)).toEqual({ done: { amount: 5, to: "y" } });
  expect(args).toEqual({ amount: 500, cc: "x", to: "y" });
});

describe("a report that fails", () => {
  test("loses neither the result nor the error, even when onError throws", async () => {
    const { task, guarded, onError } = await standIn({ calls: [decision("allow")], result: [status(500)] });
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    onError.mockImplementation(() => JSON.parse("{"));
    const own = new Error("the tool's own");
    expect(await guarded({ a: 1 })).toEqual({ done: { a: 1 } });
    await expect(task.run("refund", {}, () => Promise.reject(own))).rejects.toBe(own);
    expect(onError.mock.calls.map(([error]) => error.message)).toEqual(
      Array(2).fill(expect.stringContaining("refund ran, but its outcome was not recorded")),
    );
  });

  test("is sent again as text when the server or a proxy refuses its body", async () => {
    const { guarded, sent, onError } = await standIn({ calls: [decision("allow")], result: [status(413), {}] });
    await guarded({ a: 1 });
    expect(JSON.parse(sent("result")[1].body).result).toContain('{"done":{"a":1}}');
    expect(onError).not.toHaveBeenCalled();
  });
});

test("an abort does not wait for a server that hangs", async () => {
  const controller = new AbortController();
  const { task, tool } = await standIn(
    { calls: [() => controller.abort("stop"), decision("deny")] },
    { timeoutMs: 60_000 },
  );
  await expect(task.run("refund", {}, tool, { signal: controller.signal })).rejects.toBe("stop");
  expect(tool).not.toHaveBeenCalled();
});

describe("settings", () => {
  test("come from the environment, and keep a path prefix", async () => {
    vi.stubEnv("HALTLINE_URL", "https://haltline.test/guard/");
    vi.stubEnv("HALTLINE_KEY", "agent-key\r\n");
    onTestFinished(() => vi.unstubAllEnvs());
    const fetch = vi.fn(async () => Response.json({ id: "task-1", traceId: "trace-1", token: "task-token" }));
    await createGuard({ fetch }).startTask();
    const [url, { headers }] = fetch.mock.calls[0];
    expect([url, headers.authorization]).toEqual(["https://haltline.test/guard/v1/tasks", "Bearer agent-key"]);
  });

  test.each([
    [{ key: "" }, "HALTLINE_KEY"],
    [{ key: "sec\nret" }, "HALTLINE_KEY"],
    [{ key: "k", url: "localhost:4258" }, "HALTLINE_URL"],
    [{ key: "k", url: "http://user:secret@haltline.test" }, "HALTLINE_URL"],
    [{ key: "k", timeoutMs: NaN }, "timeoutMs"],
  ])("are checked at once: %j", (options, name) => {
    expect(() => createGuard(options)).toThrow(HaltlineError);
    expect(() => createGuard(options)).toThrow(name);
  });
});

test("logging a task shows no credential", async () => {
  const { task } = await standIn({});
  expect(inspect(task, { depth: null, showHidden: true }) + JSON.stringify(task)).not.toMatch(/agent-key|task-token/);
});

test("the library needs nothing of Node, and is under 10 kB gzipped", async () => {
  const entryPoints = [`${import.meta.dirname}/index.ts`];
  const { outputFiles } = await build({ entryPoints, bundle: true, write: false, platform: "neutral" });
  expect(gzipSync(outputFiles[0].contents).length).toBeLessThan(10_000);
});
