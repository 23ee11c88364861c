import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import type { Reasons } from "@/lib/contracts/browsing";
import type { CallView } from "@/lib/contracts/calls";
import { callsByMinute } from "@/lib/server/traces/activity";
import { forgetTrees } from "@/lib/server/traces/forget";
import { buildSomeBlock } from "@/lib/server/traces/search/blocks";
import { candidateRanges } from "@/lib/server/traces/search/ranges";
import { AFTER_ALL, BEFORE_ALL } from "@/lib/server/traces/progress";
import { ADMIN_TOKEN, type TaskApi } from "../support/api";
import { onPostgres, useServer } from "../support/server";
import { POLICY } from "./spans";

const server = useServer(POLICY);
const WORDS = ["Straße", "退款申请", "ПРИВЕТ", "مَرْحَبًا", "ｆｕｌｌ", "café", "สวัสดี", "😀", "50%_off", "it's"];
const COUNT = 800;
let tasks: TaskApi[];
let late: { id: string };
let held: { id: string; argsHash: string };

type Filter = Record<string, string | number | undefined>;
const queryOf = (filter: Filter) => new URLSearchParams(JSON.parse(JSON.stringify(filter)));

async function find(filter: Filter): Promise<CallView[]> {
  const items: CallView[] = [];
  for (let cursor: string | undefined | null; cursor !== null;) {
    const page = await server.admin.get(`/v1/calls?${queryOf({ limit: 1000, ...filter, cursor })}`);
    items.push(...page.items);
    cursor = page.nextCursor;
  }
  return items;
}
const idsOf = async (filter: Filter) => (await find(filter)).map(({ id }) => id);

async function buildBlocks() {
  while (await buildSomeBlock(server.running.services));
}

beforeAll(async () => {
  tasks = [];
  for (let index = 0; index < 8; index++)
    tasks.push(
      await server.task(index % 4 ? "worker" : "planner", { user: `user${index}`, goal: `Goal number${index}` }),
    );
  late = await tasks[1]!.ask("read", { slow: true });
  held = await tasks[1]!.ask("send", { to: "stranger@example.net" });
  for (const [place, task] of tasks.entries()) {
    const run = (index: number) =>
      index % 50 === 7
        ? task.ask("refund", { amount: 5000 + index })
        : task.run(index % 100 === 9 ? "search" : "read", { n: `ORD-${index}-x` }, WORDS[index % 97] ?? null);
    await Promise.all(Array.from({ length: COUNT / 8 }, (_, index) => run(place * 100 + index)));
  }
  await buildBlocks();
  expect(await server.sql('SELECT FROM "CallBlock"')).toHaveLength(3);
});

test("any filter, paged in either order, gives what reading every call gives", async () => {
  const all = await find({});
  expect(all).toHaveLength(COUNT + 2);
  const maybe = <Value>(...values: Value[]) =>
    fc.oneof({ weight: 3, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: fc.constantFrom(...values) });
  const times = [100, 300, 790].map((index) => all[index]!.createdAt);
  const filters = fc.record({
    ...{ agent: maybe("worker", "planner"), user: maybe("user1", "user6", "o'no\\"), tool: maybe("refund", "search") },
    ...{ verdict: maybe("allow", "deny", "hold"), rule: maybe("no-large-refund"), task: maybe(tasks[2]!.id) },
    ...{ from: maybe(...times), to: maybe(...times), q: maybe("d-2", "ord-51", "-511-x", "7", "ORD-256-x") },
    ...{ order: fc.constantFrom("newest", "oldest"), limit: fc.constantFrom(60, 256) },
  });
  const property = fc.asyncProperty(filters, async (filter) => {
    const { agent, user, tool, verdict, rule, task, from = "", to = "9", q = "" } = filter;
    const wanted = [agent, user, tool, verdict, rule, task];
    const expected = all.filter((call) => {
      const has = [call.agent, call.user, call.tool, call.verdict, call.reason.rule, call.taskId];
      const text = JSON.stringify([call.args, call.goal]).toLowerCase();
      return (
        wanted.every((value, at) => !value || value === has[at]) &&
        call.createdAt >= from &&
        call.createdAt < to &&
        text.includes(q.toLowerCase())
      );
    });
    const ids = expected.map(({ id }) => id);
    expect(await idsOf(filter)).toEqual(filter.order === "newest" ? ids : ids.toReversed());
  });
  await fc.assert(property, { seed: 11, numRuns: 50 });
});

test("text is found in any script, whatever its case, width or accents", async () => {
  const typed = ["STRASSE", "款申", "привет", "مرحبا", "full", "cafe", "วัส", "😀", "%_", "it’s"];
  const all = await find({});
  for (const [index, q] of typed.entries()) {
    const expected = all.filter(({ result }) => result === WORDS[index]).map(({ id }) => id);
    expect(expected.length).toBeGreaterThan(5);
    expect(await idsOf({ q }), q).toEqual(expected);
  }
  expect(await find({ q: '"goal  number3"' })).toHaveLength(100);
  expect(await find({ q: '"number3 goal"' })).toHaveLength(0);
  expect(await find({ q: "number3 ord-301" })).toHaveLength(1);
});

test("a result or a review that comes after its block was built is found at once, and after the rebuild", async () => {
  await tasks[1]!.report(late.id, { result: JSON.stringify({ name: "x" }).replace("x", "\\u5f20\\u4e09 latecomer") });
  await (await server.person()).deny(held);
  for (const step of [() => {}, buildBlocks]) {
    await step();
    expect(await idsOf({ q: "张三 latecomer" })).toEqual([late.id]);
    expect(await idsOf({ reason: "rejected" })).toEqual([held.id]);
    expect(await idsOf({ stopped: "hold", stoppedFor: "unvouched" })).toEqual([held.id]);
    expect(await idsOf({ stoppedFor: "tier" })).toEqual([]);
  }
  expect(await server.sql('SELECT FROM "CallBlock" WHERE stale OR open')).toEqual([]);
});

test("blocks that lack the text or the pair of values are passed by", async () => {
  const count = async (filter: object, terms: string[] = []) => {
    let ranges = 0;
    const whole = { afterId: BEFORE_ALL, lastId: AFTER_ALL };
    for await (const some of candidateRanges(
      server.running.services.pool,
      whole,
      { order: "newest", ...filter },
      terms,
    ))
      ranges += some.length;
    return ranges;
  };
  // The calls after the last block are always read.
  expect([
    await count({}, ["nowhere"]),
    await count({}, ["ord-350-x"]),
    await count({ tool: "search", rule: "no-large-refund" }),
  ]).toEqual([1, 2, 1]);
});

test("each count of the reasons page is the number of calls that it leads to, however many count at once", async () => {
  await server.sql('TRUNCATE "Tally"; DELETE FROM "Progress" WHERE name = \'tallies\'');
  const other = onPostgres ? await server.secondNode() : server;
  const answers: Reasons[] = await Promise.all(
    [server, other, server].map((node, at) => node.admin.get(`/v1/reasons?period=${["hour", "day", "quarter"][at]}`)),
  );
  if (other !== server) await other.stop();
  for (const { items, totals } of answers) {
    expect(items.map(({ stopped, reason, count }) => `${stopped} ${reason} ${count}`)).toEqual([
      "deny rule 12",
      "deny tool_not_allowed 4",
      "deny tool_not_allowed 2",
      "hold unvouched 1",
    ]);
    expect(totals.deny.reduce((a, b) => a + b)).toBe(18);
  }
  for (const { stopped, reason, rule, tool, count } of answers[0]!.items)
    expect(await find({ stopped, stoppedFor: reason, rule: rule ?? undefined, tool: tool ?? undefined })).toHaveLength(
      count,
    );
  const minutes = await callsByMinute(server.running.services, Date.now() - 3_600_000);
  expect(minutes.reduce((sum, { count }) => sum + count, 0)).toBe(COUNT + 2);
});

test("forgetting a tree empties the filters that its calls were in, and other calls are still found", async () => {
  const { prisma } = server.running.services;
  const blank = await prisma.$transaction(async (transaction) => {
    await forgetTrees(transaction, [tasks[3]!.id]);
    return (await transaction.callBlock.findMany()).filter(
      ({ grams, facets }) => !grams.some(Boolean) && !facets.some(Boolean),
    );
  });
  expect(blank).toHaveLength(1);
  expect(await find({ q: "ord-401-x", user: "user4" })).toHaveLength(1);
});

test("an export is whole and audited, and a spreadsheet takes its text for text", async () => {
  const download = async (filter: Filter) =>
    (
      await fetch(`${server.url}/v1/calls/export?${queryOf(filter)}`, {
        headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
      })
    ).text();
  const task = await server.task("worker", { user: "007", goal: '=HYPERLINK("x"),\n1' });
  const long = "长".repeat(20_000);
  await task.run("read", {}, long);
  await task.ask("@cmd");

  const lines = (await download({ format: "jsonl", order: "oldest" })).trimEnd().split("\n");
  expect([lines.length, JSON.parse(lines.at(-2)!).result]).toEqual([COUNT + 4, long]);
  const csv = await download({ format: "csv", user: "007" });
  expect(csv.split("\r\n")).toHaveLength(4);
  for (const cell of [`"'007"`, `"'@cmd"`, `"'=HYPERLINK(""x""),\n1"`, long]) expect(csv).toContain(cell);
  const audited = await server.sql(
    `SELECT convert_from(entries, 'UTF8') AS text FROM "AuditBatch" ORDER BY first DESC LIMIT 20`,
  );
  expect(audited.filter(({ text }) => text.includes("calls.exported"))).toHaveLength(2);
});
