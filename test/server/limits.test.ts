import { describe, expect, test } from "vitest";
import { useServer } from "../support/server";
import { is, tally, times } from "../support/tally";

const server = useServer(`
tools:
  capped: { tier: low, maxAttempts: 2 }
  windowed: { tier: low, maxAttempts: 2, attemptWindow: 1h }
  reviewed: { tier: high, maxAttempts: 2 }
  free: { tier: low }
  later: { tier: low }
  held: { tier: high }
agents:
  lead: { tools: [capped, windowed, reviewed, free, later, held], delegatesTo: [lead] }
`);
const set = (path: string[], value: unknown) =>
  server.admin.patch("/v1/policy", { edits: [{ op: "set", path, value }] });

describe("an attempt cap", () => {
  test("is shared by a task's whole tree, and by no other", async () => {
    const task = await server.task("lead");
    const sub = await server.subTask(task, "lead");
    expect(tally([await task.ask("capped"), await sub.ask("capped")])).toEqual({ allow: 2 });
    expect(await sub.ask("capped")).toMatchObject({
      verdict: "deny",
      reason: { code: "attempt_cap", rule: "tools.capped.maxAttempts" },
    });
    expect((await (await server.task("lead")).ask("capped")).verdict).toBe("allow");
  });

  test("counts asks that came to nothing, but not joins or retries", async () => {
    const task = await server.task("lead");
    const first = await task.ask("reviewed", {}, { key: "k" });
    await task.ask("reviewed", {}, { key: "k" });
    await task.ask("reviewed");
    await task.cancel(first.id);
    expect((await task.ask("reviewed", { n: 2 })).verdict).toBe("hold");
    expect(await task.ask("reviewed", { n: 3 })).toMatchObject(is("deny", "attempt_cap"));
  });

  test("with a window frees one attempt at a time, when it says it will", async () => {
    const task = await server.task("lead");
    await task.ask("windowed");
    await server.advance(20 * 60_000);
    await task.ask("windowed");
    const refused = await task.ask("windowed");
    expect(refused.retryAfterMs / 60_000).toBeCloseTo(40, 0);
    await server.advance(refused.retryAfterMs);
    expect(tally(await times(5, () => task.ask("windowed")))).toEqual({ allow: 1, attempt_cap: 4 });
  });

  test("that is set later sees the earlier asks, and one that is raised frees the difference", async () => {
    const task = await server.task("lead");
    await times(3, () => task.ask("later"));
    await set(["tools", "later", "maxAttempts"], 3);
    expect(tally(await times(4, () => task.ask("later")))).toEqual({ attempt_cap: 4 });
    await set(["tools", "later", "maxAttempts"], 5);
    expect(tally(await times(4, () => task.ask("later")))).toEqual({ allow: 2, attempt_cap: 2 });
  });

  test("can be reset by a reviewer, for one tool or all, and survives a restart", async () => {
    const [task, reviewer] = [await server.task("lead"), await server.person()];
    const askBoth = async () => [
      tally(await times(3, () => task.ask("capped"))),
      tally(await times(3, () => task.ask("windowed"))),
    ];
    const fresh = { allow: 2, attempt_cap: 1 };
    await askBoth();
    await reviewer.post(`/v1/tasks/${task.id}/attempts/reset`, { tool: "capped" });
    await server.restart();
    expect(await askBoth()).toEqual([fresh, { attempt_cap: 3 }]);
    await reviewer.post(`/v1/tasks/${task.id}/attempts/reset`);
    expect(await askBoth()).toEqual([fresh, fresh]);
  });
});

describe("repeating", () => {
  async function failThrice() {
    const task = await server.task("lead");
    for (let n = 0; n < 3; n++) await task.report((await task.ask("free", { q: 1 })).id, { error: "no" });
    return task;
  }

  test("denies a call that failed three times, and no other call", async () => {
    const task = await failThrice();
    await server.restart();
    expect(await task.ask("free", { q: 1 })).toMatchObject(is("deny", "repeating"));
    expect((await task.ask("free", { q: 2 })).verdict).toBe("allow");
  });

  test("ends when anything succeeds, or the user speaks", async () => {
    const [fixed, told] = [await failThrice(), await failThrice()];
    await fixed.run("free", { fix: true });
    await server.as(await server.key("lead")).post(`/v1/tasks/${told.id}/messages`, { text: "Try again" });
    expect(tally([await fixed.ask("free", { q: 1 }), await told.ask("free", { q: 1 })])).toEqual({ allow: 2 });
  });

  test("spares reviewers a fourth look at what they denied or let expire", async () => {
    const [task, reviewer] = [await server.task("lead"), await server.person()];
    for (let n = 0; n < 2; n++) await reviewer.deny(await task.ask("held"));
    await task.ask("held");
    await server.advance(300_000);
    expect(await task.ask("held")).toMatchObject(is("deny", "repeating"));
  });

  test("keeps the first cause in its message, and does not outlast the tool's admission", async () => {
    const task = await server.task("lead");
    await times(3, () => task.ask("newcomer"));
    expect((await task.ask("newcomer")).reason).toMatchObject({
      code: "repeating",
      message: expect.stringContaining("not in the policy"),
    });
    await server.admin.patch("/v1/policy", {
      edits: [
        { op: "set", path: ["tools", "newcomer"], value: { tier: "low" } },
        { op: "include", path: ["agents", "lead", "tools"], value: "newcomer" },
      ],
    });
    expect((await task.ask("newcomer")).verdict).toBe("allow");
  });
});

test("a tree has at most 100 open holds", async () => {
  const task = await server.task("lead");
  const sub = await server.subTask(task, "lead");
  const decisions = await times(130, (n) => (n % 2 ? task : sub).ask("held", { n }));
  expect(tally(decisions)).toEqual({ hold: 100, hold_limit: 30 });
  expect((await task.ask("free")).verdict).toBe("allow");
  await task.cancel(decisions.find(({ verdict }, n) => verdict === "hold" && n % 2).id);
  expect((await sub.ask("held", { n: -1 })).verdict).toBe("hold");
});
