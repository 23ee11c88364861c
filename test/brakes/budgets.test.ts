import { expect, test } from "vitest";
import type { TaskApi } from "../support/api";
import { onPostgres, useServer } from "../support/server";
import { is, tally, times } from "../support/tally";

const server = useServer(`
tools:
  work: { tier: low }
  refund: { tier: high }
  once: { tier: low, maxAttempts: 1 }
agents:
  planner: { tools: [work, refund, once], delegatesTo: [planner, frugal] }
  frugal: { tools: [work], budget: { calls: 2 } }
  daily: { tools: [work], dailyBudget: { calls: 3, duration: 1m } }
`);
const use = async (task: TaskApi, usage: object, reserve?: object) => {
  const call = await task.post("/v1/calls", { tool: "work", args: {}, reserve });
  if (call.verdict === "allow") await task.report(call.id, { result: null, usage });
  return call.reason.code;
};

test("500 racing calls over ten sub-tasks and two nodes run exactly a budget of 100", async () => {
  const other = onPostgres ? await server.secondNode() : server;
  const root = await server.task("planner", { budget: { calls: 100 } });
  const subs = await times(10, () => server.subTask(root, "planner"));
  const asked = await times(500, (n) => (n % 3 ? server : other).adopt(subs[n % 10]!).ask("work", { n }));
  if (onPostgres) await other.stop();
  expect(tally(asked)).toEqual({ allow: 100, budget: 400 });

  await server.restart();
  await server.admin.post(`/v1/tasks/${root.id}/budget`, { calls: 5, tokens: 1 });
  expect(tally(await times(10, () => root.ask("work")))).toEqual({ allow: 5, budget: 5 });
  expect((await server.admin.get(`/v1/tasks/${root.id}/report`)).budgets).toEqual([
    { rule: "task.budget", limit: { calls: 105 }, used: expect.objectContaining({ calls: 105 }) },
  ]);
});

test("an agent's budget is not renewed by delegating again, or raised by whoever starts the task", async () => {
  const root = await server.task("planner");
  const subs = [await server.subTask(root, "frugal", { budget: { calls: 50 } }), await server.subTask(root, "frugal")];
  expect(tally(await times(6, (n) => subs[n % 2]!.ask("work")))).toEqual({ allow: 2, budget: 4 });
  expect((await root.ask("work")).verdict).toBe("allow");
  const own = await server.task("frugal", { budget: { calls: 50 } });
  expect(tally(await times(3, () => own.ask("work")))).toEqual({ allow: 2, budget: 1 });
});

test("a delegation's budget binds its sub-task, whatever the receiver asks for", async () => {
  const root = await server.task("planner");
  const { delegation } = await root.post("/v1/delegations", { agent: "planner", goal: "g", budget: { calls: 1 } });
  const sub = await server.task("planner", { delegation, budget: { calls: 9 } });
  expect(tally(await times(3, () => sub.ask("work")))).toEqual({ allow: 1, budget: 2 });
});

test("tokens and cost stop the next call, summed exactly", async () => {
  const [tokens, cost] = [
    await server.task("planner", { budget: { tokens: 100 } }),
    await server.task("planner", { budget: { cost: 0.8 } }),
  ];
  expect([
    await use(tokens, { inputTokens: 60, outputTokens: 39 }),
    await use(tokens, { tokens: 500 }),
    await use(tokens, {}),
  ]).toEqual(["tier", "tier", "budget"]);
  expect([await use(cost, { cost: 0.1 }), await use(cost, { cost: 0.7 }), await use(cost, {})]).toEqual([
    "tier",
    "tier",
    "budget",
  ]);
  await expect(use(await server.task("planner"), { tokens: -5 })).rejects.toThrow("400");
});

test.each([
  { input_tokens: 60, output_tokens: 40 },
  { prompt_tokens: 60, completion_tokens: 40 },
  { totalTokens: 100, inputTokens: 1 },
])("a provider's own %j counts", async (usage) => {
  const task = await server.task("planner", { budget: { tokens: 100 } });
  expect([await use(task, usage), await use(task, {})]).toEqual(["tier", "budget"]);
});

test("a refusal for the budget uses up no attempt", async () => {
  const task = await server.task("planner", { budget: { calls: 0 } });
  expect(tally(await times(4, () => task.ask("once")))).toEqual({ budget: 4 });
  await server.admin.post(`/v1/tasks/${task.id}/budget`, { calls: 1 });
  expect((await task.ask("once")).verdict).toBe("allow");
});

test("an estimate is reserved at once, and gives way to what was used", async () => {
  const task = await server.task("planner", { budget: { tokens: 100 } });
  const asked = await times(5, () => task.post("/v1/calls", { tool: "work", args: {}, reserve: { tokens: 50 } }));
  expect(tally(asked)).toEqual({ allow: 2, budget: 3 });
  const [reported, silent] = asked.filter(({ verdict }) => verdict === "allow");
  await task.report(reported.id, { result: null, usage: { tokens: 10 } });
  await task.report(silent.id, { result: null });
  expect([await use(task, {}, { tokens: 41 }), await use(task, {}, { tokens: 40 })]).toEqual(["budget", "tier"]);
});

test("a held call is charged when it runs, and is denied if the budget went meanwhile", async () => {
  const [task, reviewer] = [await server.task("planner", { budget: { calls: 1 } }), await server.person()];
  const call = await task.ask("refund");
  await reviewer.approve(call);
  expect((await task.ask("work")).verdict).toBe("allow");
  expect(await task.claim(call.id)).toMatchObject(is("deny", "budget"));
});

test("time runs from the task's start", async () => {
  const task = await server.task("planner", { budget: { duration: "30m" } });
  await server.advance(30 * 60_000);
  expect(await task.ask("work")).toMatchObject(is("deny", "budget"));
  await server.admin.post(`/v1/tasks/${task.id}/budget`, { duration: "10m" });
  expect((await task.ask("work")).verdict).toBe("allow");
});

test("a daily budget spans an agent's tasks, and starts again the next day", async () => {
  const DAY = 86_400_000;
  const toNextDay = () => server.advance(DAY - (server.running.services.ledger.nowMs() % DAY) + 1000);
  await toNextDay();
  expect(tally(await times(5, async () => (await server.task("daily")).ask("work")))).toEqual({ allow: 3, budget: 2 });
  await toNextDay();
  const task = await server.task("daily");
  const slow = await task.ask("work");
  await server.advance(60_000);
  await task.report(slow.id, { result: null });
  expect((await task.ask("work")).reason).toMatchObject({ code: "budget", message: expect.stringContaining("time") });
});
