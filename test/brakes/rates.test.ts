import { describe, expect, test } from "vitest";
import { onPostgres, useServer } from "../support/server";
import { is, tally, times } from "../support/tally";

const server = useServer(`
tools:
  shared: { tier: low, rate: { perHour: 6, burst: 3 } }
  capped: { tier: low, maxAttempts: 2, rate: { perHour: 6 } }
  byAgent: { tier: low, rate: { perHour: 1, per: agent } }
  byTask: { tier: low, rate: { perHour: 1, per: task } }
  byHost: { tier: low, rate: { perHour: 1, per: host } }
  reviewed: { tier: high, rate: { perHour: 6 }, approval: { timeout: 1h } }
  paced: { tier: high, rate: { perSecond: 2, burst: 1 } }
agents:
  one: { tools: &all [shared, capped, byAgent, byTask, byHost, reviewed, paced], delegatesTo: [one] }
  two: { tools: *all }
`);
const MINUTE = 60_000;

test("a bucket is shared by all agents, nodes and restarts, and refills when it says it will", async () => {
  const other = onPostgres ? await server.secondNode() : server;
  const tasks = [await server.task("one"), other.adopt(await server.task("two"))];
  expect(tally(await times(40, (n) => tasks[n % 2]!.ask("shared", { n })))).toEqual({ allow: 3, rate_limited: 37 });
  if (onPostgres) await other.stop();
  await server.restart();
  const refused = await tasks[0]!.ask("shared");
  expect(refused).toMatchObject({ verdict: "deny", reason: { code: "rate_limited", rule: "tools.shared.rate" } });
  expect(refused.retryAfterMs / MINUTE).toBeCloseTo(10, 0);
  await server.advance(refused.retryAfterMs);
  expect(tally(await times(3, () => tasks[0]!.ask("shared")))).toEqual({ allow: 1, rate_limited: 2 });
  await server.advance(600 * MINUTE);
  expect(tally(await times(5, () => tasks[0]!.ask("shared")))).toEqual({ allow: 3, rate_limited: 2 });
});

test("waiting uses up no attempts, and the same request goes through in its turn", async () => {
  const task = await server.task("one");
  await task.ask("capped");
  const again = () => task.ask("capped", {}, { key: "k", callId: "c" });
  expect(tally(await times(6, again))).toEqual({ rate_limited: 6 });
  await server.advance(10 * MINUTE);
  expect((await again()).verdict).toBe("allow");
});

describe("a split bucket", () => {
  test("by agent or by task is not refilled by a sub-task", async () => {
    const first = await server.task("one");
    const tasks = [first, await server.subTask(first, "one"), await server.task("one"), await server.task("two")];
    const verdicts = async (tool: string) => {
      const seen = [];
      for (const task of tasks) seen.push((await task.ask(tool)).verdict);
      return seen;
    };
    expect(await verdicts("byAgent")).toEqual(["allow", "deny", "deny", "allow"]);
    expect(await verdicts("byTask")).toEqual(["allow", "deny", "allow", "allow"]);
  });

  test("by host is not escaped by another spelling, or a second address", async () => {
    const task = await server.task("one");
    const verdict = async (args: object) => (await task.ask("byHost", args)).verdict;
    expect(await verdict({ url: "https://a.test/1" })).toBe("allow");
    for (const url of [
      "HTTP://A.test./2",
      "https://u@a.test:443/",
      "https://a.test/a b",
      "https:a.test",
      "a.test/3",
      "https://www.a.test:80/",
    ]) {
      expect(await verdict({ url }), url).toBe("deny");
    }
    expect(await verdict({ decoy: "https://b.test/", url: ["https://a.test/3"] })).toBe("deny");
    expect(await verdict({ request: { baseUrl: "https://a.test" } })).toBe("deny");
    expect(await verdict({ page: "https://a.test" })).toBe("deny");
    expect(await verdict({ text: "https://a.test is down" })).toBe("allow");
    expect(await verdict({ url: "https://b.test/" })).toBe("allow");
  });
});

test("a held call is charged at its claim, where a wait keeps the approval", async () => {
  const [task, reviewer] = [await server.task("one"), await server.person()];
  const approved = (tool: string) => times(2, async (n) => reviewer.approve(await task.ask(tool, { n })));
  const [first, second] = await approved("reviewed");
  expect((await task.claim(first.id)).verdict).toBe("allow");
  const waiting = await task.claim(second.id);
  expect(waiting).toMatchObject(is("hold", "rate_limited"));
  await server.advance(waiting.retryAfterMs);
  expect(await task.claim(second.id)).toMatchObject(is("allow", "approved"));

  const paced = await approved("paced");
  expect(tally(await Promise.all(paced.map(({ id }) => task.claim(id, { wait: 30 }))))).toEqual({ allow: 2 });
});

test("a claim that waits for its turn wakes when the rate is raised", async () => {
  const [task, reviewer] = [await server.task("one"), await server.person()];
  const call = await reviewer.approve(await task.ask("reviewed"));
  expect(await task.claim(call.id)).toMatchObject(is("hold", "rate_limited"));
  const waiting = task.claim(call.id, { wait: 60 });
  await server.admin.patch("/v1/policy", { edits: [{ op: "remove", path: ["tools", "reviewed", "rate"] }] });
  expect((await waiting).verdict).toBe("allow");
}, 30_000);
