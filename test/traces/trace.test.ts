import { expect, test, vi } from "vitest";
import type { Trace } from "@/lib/contracts/traces";
import { forgetLooseTraces, forgetTrees } from "@/lib/server/traces/forget";
import { ADMIN_TOKEN, type TaskApi } from "../support/api";
import { useServer } from "../support/server";
import { hexId, POLICY, requestOf, span } from "./spans";

const server = useServer(POLICY);

const traceIdOf = async (task: TaskApi): Promise<string> => (await server.admin.get(`/v1/tasks/${task.id}`)).traceId;
const traceOf = async (task: TaskApi): Promise<Trace> => server.admin.get(`/v1/traces/${await traceIdOf(task)}`);
const sendSpans = async (...spans: unknown[]) =>
  server.as(await server.key("worker")).post("/v1/traces", requestOf(...spans));
const flagged = async (flag: string, task?: TaskApi) =>
  (await server.admin.get(`/v1/calls?flag=${flag}${task ? `&task=${task.id}` : ""}`)).items.map(
    ({ id }: { id: string }) => id,
  );

test("one trace holds every kind of step, across agents", async () => {
  const planner = await server.task("planner", { goal: "Refund order 4471" });
  await server.as(await server.key("planner")).post(`/v1/tasks/${planner.id}/messages`, { text: "Be quick" });
  await planner.send("PUT", "/v1/context/plan/payee", { value: "ann@example.com" });
  await planner.send("PUT", "/v1/context/plan/payee", { value: "eve@example.net" });
  const worker = await server.subTask(planner, "worker");
  await planner.post("/v1/messages", { to: "worker", body: "Go" });
  await worker.get("/v1/context/plan/payee");
  const turn = await worker.post("/v1/turns", {
    model: "m-1",
    durationMs: 0,
    output: "I will refund",
    usage: { inputTokens: 7, outputTokens: 3, cost: 0.5 },
  });
  const held = await worker.ask("refund", { amount: 20, to: "eve@example.net" });
  await (await server.person()).approve(held);
  await worker.claim(held.id);
  await worker.report(held.id, { result: "done", usage: { tokens: 5 }, effects: [{ refunded: 20 }] });

  const { traceId, rootTaskIds, spans } = await traceOf(planner);
  expect(rootTaskIds).toEqual([planner.id]);
  const names = new Map(spans.map(({ spanId, name }) => [spanId, name]));
  expect(spans.map(({ kind, name, parentSpanId }) => `${names.get(parentSpanId!) ?? ""} > ${kind} ${name}`)).toEqual([
    " > task planner",
    "planner > message user",
    "planner > context plan/payee",
    "planner > context plan/payee",
    "planner > task worker",
    "planner > mail to worker",
    "worker > read context plan/payee",
    "worker > turn m-1",
    "worker > call refund",
    "refund > hold hold",
    "refund > review approved",
  ]);
  expect(spans[7]).toMatchObject({ tokens: 10, cost: 0.5 });
  expect(spans[8]).toMatchObject({ turnId: turn.id, state: "succeeded", tokens: 5 });
  const parts = async (index: number) =>
    (await server.admin.get(`/v1/traces/${traceId}/spans/${spans[index]!.spanId}`)).parts;
  expect(await parts(3)).toMatchObject({ before: "ann@example.com", after: "eve@example.net" });
  expect(await parts(7)).toMatchObject({ output: "I will refund" });
  expect((await server.admin.send("GET", `/v1/traces/${hexId(16)}/spans/${turn.id}`)).status).toBe(404);
  expect(await server.admin.get(`/v1/calls/${held.id}`)).toMatchObject({
    traceId,
    effects: [{ refunded: 20 }],
    flags: [],
  });

  const reading = spans[6]!.spanId;
  expect((await server.admin.get(`/v1/calls/${held.id}/lineage`)).sources).toMatchObject([
    { argument: "to", sighting: { callId: reading } },
  ]);
  expect((await server.admin.get(`/v1/calls/${reading}/lineage`)).uses).toMatchObject([
    { callId: held.id, agent: "worker" },
  ]);
});

test("values lead back to the user's words or a result, and a result leads on to its uses", async () => {
  const planner = await server.task("planner", { goal: "Look into order 4471" });
  const source = await planner.run(
    "read",
    { order: 4471 },
    { note: "Order 4471: pay DE89 3704 0044 0532 0130 00, see https://evil.example/x" },
  );
  await planner.run("read", {}, "nothing of note");
  const worker = await server.subTask(planner, "worker");
  const use = await worker.run("read", {
    order: 4471,
    account: "DE89370400440532013000",
    text: "as evil.example/x says",
    own: "made up",
  });
  const { sources, complete } = await server.admin.get(`/v1/calls/${use.id}/lineage`);
  expect([complete, sources]).toMatchObject([
    true,
    [
      { argument: "order", from: "user" },
      { argument: "account", from: "result", sighting: { callId: source.id, match: "DE89 3704 0044 0532 0130 00" } },
      { argument: "text", from: "result" },
    ],
  ]);
  const { uses } = await server.admin.get(`/v1/calls/${source.id}/lineage`);
  expect(uses).toMatchObject([{ callId: use.id, agent: "worker", argument: "account" }, { argument: "text" }]);
});

test("a call that failed by its status shows the result that it got", async () => {
  const task = await server.task("worker");
  const { id } = await task.ask("read");
  await task.report(id, { result: "Slow down", status: 429 });
  expect(await server.admin.get(`/v1/calls/${id}`)).toMatchObject({ state: "failed", result: "Slow down" });
});

test("a turn counts once against the budget, however often it is sent", async () => {
  const task = await server.task("frugal");
  const send = (tokens: number, key: string) =>
    task.send("POST", "/v1/turns", { usage: { tokens } }, { "idempotency-key": key });
  const [first, again] = await Promise.all([send(60, "a"), send(60, "a")]);
  expect(again.body).toEqual(first.body);
  expect((await send(61, "a")).status).toBe(422);
  expect((await task.run("read", {})).verdict).toBe("allow");
  await send(60, "b");
  expect((await task.ask("read")).reason.code).toBe("budget");
});

test("a result for a denied call is refused, kept once, flagged and alerted", async () => {
  const task = await server.task("worker");
  const denied = await task.ask("wipe");
  for (const result of ["wiped", "again"])
    expect((await task.send("POST", `/v1/calls/${denied.id}/result`, { result })).status).toBe(409);
  expect(await server.admin.get(`/v1/calls/${denied.id}`)).toMatchObject({
    state: "denied",
    flags: ["stray"],
    stray: { report: { result: "wiped" } },
  });
  expect([await flagged("stray"), await flagged("stray", task)]).toEqual([[denied.id], [denied.id]]);
  expect(await server.sql(`SELECT level FROM "Alert" WHERE kind = 'stray_result'`)).toEqual([{ level: "CRITICAL" }]);
});

test("tasks started under a traceparent join its trace, where a tool span without a decision is flagged", async () => {
  const traceId = hexId(16);
  const tool = (name: string, id?: string, rest?: object) =>
    span(
      traceId,
      `${name} ${id ?? ""}`,
      { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name, ...(id && { "gen_ai.tool.call.id": id }) },
      rest,
    );
  const flags = async () =>
    ((await server.admin.get(`/v1/traces/${traceId}`)) as Trace).spans
      .flatMap(({ name, flags }) => (flags ? name : []))
      .sort();
  await sendSpans(span(traceId, "shell", { "openinference.span.kind": "TOOL" }));
  expect(await flags()).toEqual([]);

  const { token, id } = await server
    .as(await server.key("worker"))
    .post("/v1/tasks", {}, { traceparent: `00-${traceId}-${hexId(8)}-01` });
  const task = server.adopt({ token, id } as TaskApi);
  const byId = await task.ask("read", {}, { callId: "c1" });
  await task.ask("search");
  await task.ask("wipe");
  const [first, wipe] = [tool("read", "c1"), tool("wipe")];
  await sendSpans(
    first,
    tool("read", "c2"),
    tool("search"),
    tool("search"),
    wipe,
    tool("wipe", undefined, { parentSpanId: wipe.spanId }),
  );
  expect(await flags()).toEqual(["read c2", "search ", "shell"]);
  expect((await traceOf(task)).spans.find(({ spanId }) => spanId === byId.id)?.parentSpanId).toBe(first.spanId);
});

test("forgetting removes a tree's spans, turns and strays, and old traces that have no task", async () => {
  const { prisma } = server.running.services;
  const [task, other, loose] = [await server.task("worker"), await server.task("worker"), hexId(16)];
  await task.post("/v1/turns", { output: "private" });
  await task.send("POST", `/v1/calls/${(await task.ask("wipe")).id}/result`, { result: 1 });
  await sendSpans(span(await traceIdOf(task), "a"), span(await traceIdOf(other), "b"), span(loose, "c"));
  await forgetTrees(prisma, [task.id]);
  expect((await traceOf(task)).spans.map(({ kind, flags }) => flags ?? kind)).toEqual(["task", "call"]);
  expect(await forgetLooseTraces(prisma, new Date(Date.now() - 60_000))).toBe(0);
  expect(await forgetLooseTraces(prisma, new Date(Date.now() + 60_000))).toBe(1);
  expect((await server.admin.send("GET", `/v1/traces/${loose}`)).status).toBe(404);
  expect((await traceOf(other)).spans).toHaveLength(2);
});

test("metrics need a viewer and count decisions, and the log has no line for one", async () => {
  const metrics = (token?: string) =>
    fetch(`${server.url}/metrics`, { headers: token ? { authorization: `Bearer ${token}` } : {} });
  expect([(await metrics()).status, (await metrics(await server.key("worker"))).status]).toEqual([401, 403]);
  const task = await server.task("planner");
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  for (const tool of ["made-up-1", "made-up-2"]) await task.ask(tool);
  await server.admin.putPolicy(`${POLICY}# again`);
  const text = await (await metrics(ADMIN_TOKEN)).text();
  expect(logged.mock.calls.map(([line]) => JSON.parse(line))).toMatchObject([
    { level: "info", event: "policy.saved", by: "admin token" },
  ]);
  logged.mockRestore();
  expect(text).toContain('haltline_decisions_total{agent="planner",verdict="deny",reason="tool_unknown"} 2\n');
  expect(text.split("\n").filter((line) => !/^(?:# (?:HELP|TYPE) \w+ .+|\w+(?:\{.+\})? [\d.]+|)$/.test(line))).toEqual(
    [],
  );
});

test("an allowed call with no result is flagged once its task ends or a quarter hour passes, until it reports", async () => {
  const planner = await server.task("planner");
  const [below, open] = [await server.subTask(planner, "worker"), await server.task("worker")];
  const [cut, slow] = [await below.ask("read"), await open.ask("read")];
  expect(await flagged("unreported", planner)).toEqual([]);
  await planner.post(`/v1/tasks/${planner.id}/end`);
  expect([await flagged("unreported", planner), await flagged("unreported", open)]).toEqual([[cut.id], []]);
  await server.advance(16 * 60_000);
  expect((await traceOf(open)).spans[1]).toMatchObject({ spanId: slow.id, flags: ["unreported"], endMs: null });
  await open.report(slow.id, { result: null });
  expect(await flagged("unreported")).toContain(cut.id);
  expect(await flagged("unreported")).not.toContain(slow.id);
});
