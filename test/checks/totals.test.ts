import { expect, test } from "vitest";
import { onPostgres, useServer } from "../support/server";
import { is, tally, times } from "../support/tally";

const HOUR_MS = 3_600_000;

const server = useServer(`
tools:
  pay: { tier: low }
  wire: { tier: high }
  refund: { tier: low }
agents:
  clerk: { tools: [pay, wire, refund], delegatesTo: [clerk] }
totals:
  paid: { tools: [pay, wire], sum: args.amount }
  hourly: { tools: [refund], sum: args.amount, per: user, within: 1h }
  daily: { tools: [refund], sum: args.amount, per: user, within: 24h }
rules:
  - { name: task-limit, tools: [pay, wire], when: totals.paid > 100, then: deny }
  - { name: hourly-limit, tools: [refund], when: totals.hourly > 100, then: deny }
  - { name: daily-limit, tools: [refund], when: totals.daily > 150, then: deny }
`);

const refund = async (user: string, amount: number) => (await server.task("clerk", { user })).ask("refund", { amount });

test("parallel payments in a task and its sub-task cannot add up past the limit", async () => {
  const root = await server.task("clerk");
  const tasks = [root, await server.subTask(root, "clerk")];
  const decisions = await times(60, (n) => tasks[n % 2]!.ask("pay", { amount: 9.99, n }));
  expect(tally(decisions)).toEqual({ allow: 10, rule: 50 });
  expect(await root.ask("pay", { amount: 0.1 })).toMatchObject(is("allow", "tier"));
  expect(await root.ask("pay", { amount: 0.01 })).toMatchObject(is("deny", "rule"));
});

test.runIf(onPostgres)("nor can payments through two nodes", async () => {
  const other = await server.secondNode();
  const task = await server.task("clerk");
  const tasks = [task, other.adopt(task)];
  const decisions = await times(60, (n) => tasks[n % 2]!.ask("pay", { amount: 10, n })).finally(other.stop);
  expect(tally(decisions)).toEqual({ allow: 10, rule: 50 });
});

test("a held call is charged at its claim, which judges it again", async () => {
  const [task, reviewer] = [await server.task("clerk"), await server.person()];
  const held = await times(2, (n) => task.ask("wire", { amount: 60, n }));
  expect(tally(held)).toEqual({ hold: 2 });
  for (const call of held) await reviewer.approve(call);
  expect(await task.ask("pay", { amount: 30 })).toMatchObject(is("allow", "tier"));
  expect(tally(await times(2, (n) => task.claim(held[n].id)))).toEqual({ allow: 1, rule: 1 });
  expect(await task.ask("pay", { amount: 11 })).toMatchObject(is("deny", "rule"));
  expect(await task.ask("pay", { amount: 10 })).toMatchObject(is("allow", "tier"));
});

test("a total outlives a restart", async () => {
  expect(await refund("cy", 100)).toMatchObject(is("allow", "tier"));
  await server.restart();
  expect(await refund("cy", 1)).toMatchObject(is("deny", "rule"));
});

test("a user's totals span tasks, each over its own window", async () => {
  expect((await refund("ana", 100)).verdict).toBe("allow");
  expect((await refund("bo", 100)).verdict).toBe("allow");
  expect((await refund("Ana", 1)).reason.rule).toBe("hourly-limit");
  await server.advance(2 * HOUR_MS);
  expect((await refund("ana", 51)).reason.rule).toBe("daily-limit");
  expect((await refund("ana", 50)).verdict).toBe("allow");
  await server.advance(23 * HOUR_MS);
  expect((await refund("ana", 100)).verdict).toBe("allow");
});
