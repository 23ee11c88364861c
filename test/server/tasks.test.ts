import { describe, expect, test } from "vitest";
import { TaskApi } from "../support/api";
import { useServer } from "../support/server";
import { is, tally, times } from "../support/tally";

const POLICY = `
tools:
  read: { tier: low, effect: read, description: Reads., fullDescription: Reads from the replica. }
  write: { tier: low, maxAttempts: 2, description: Writes., fullDescription: Writes to the primary. }
  refund: { tier: high, approval: { timeout: 3d } }
  wipe: { tier: blocked }
agents:
  planner: { tools: [], delegatesTo: [worker, planner] }
  worker: { tools: [read, write, refund, wipe], fullDescriptions: [read] }
  outsider: { tools: [read] }
users:
  Full@example.com: { tools: [read, write, refund, wipe] }
  reader@example.com: { tools: [read] }
`;
const server = useServer(POLICY);
const DAY = 86_400_000;
const asAgent = async (name: string) => server.as(await server.key(name));
const toolsOf = async (task: TaskApi) => (await task.get("/v1/tools")).items.map(({ name }: { name: string }) => name);

describe("a conversation", () => {
  test("keeps its task, and its counts, across requests, restarts and days", async () => {
    const first = await server.task("worker", { conversation: "c1", goal: "First" });
    await times(2, () => first.ask("write"));
    await server.advance(3 * DAY);
    await server.restart();
    const later = await server.task("worker", { conversation: "c1", goal: "Second" });
    expect([later.id === first.id, later.token === first.token]).toEqual([true, false]);
    expect(await later.ask("write")).toMatchObject(is("deny", "attempt_cap"));
    expect(await server.admin.get(`/v1/tasks/${first.id}`)).toMatchObject({
      goal: "First",
      messages: [{ text: "Second" }],
    });
  });

  test("is one task for racing requests, and a new one once ended or for another agent", async () => {
    const racing = await times(10, () => server.task("worker", { conversation: "c2" }));
    expect(new Set(racing.map(({ id }) => id)).size).toBe(1);
    const [task] = racing as [TaskApi];
    expect((await server.task("outsider", { conversation: "c2" })).id).not.toBe(task.id);
    await task.post(`/v1/tasks/${task.id}/end`);
    expect((await server.task("worker", { conversation: "c2" })).id).not.toBe(task.id);
  });

  test("cannot be joined for another user, or to gain tools", async () => {
    await server.task("worker", { conversation: "c3", user: "full@example.com", tools: ["read"] });
    await expect(server.task("worker", { conversation: "c3", user: "reader@example.com" })).rejects.toThrow("409");
    expect(await toolsOf(await server.task("worker", { conversation: "c3", tools: ["read", "write"] }))).toEqual([
      "read",
    ]);
  });
});

describe("authority", () => {
  test.each([
    [{}, ["read", "write", "refund"]],
    [{ user: "FULL@example.com" }, ["read", "write", "refund"]],
    [{ user: "reader@example.com", tools: ["read", "write"] }, ["read"]],
    [{ user: "unlisted@example.com" }, []],
    [{ tools: ["write", "unknown"] }, ["write"]],
    [{ tools: [] }, []],
  ])("a task started with %j has %j, and so has its sub-task under a planner with none", async (options, expected) => {
    const sub = await server.subTask(await server.task("planner", options), "worker");
    for (const task of [await server.task("worker", options), sub]) {
      expect(await toolsOf(task)).toEqual(expected);
      for (const tool of ["read", "write", "refund"]) {
        expect((await task.ask(tool)).reason.code).toBe(expected.includes(tool as never) ? "tier" : "tool_not_allowed");
      }
    }
  });

  test("a receiver cannot change the user or widen the delegation's tools", async () => {
    const root = await server.task("planner", { user: "reader@example.com" });
    const { delegation } = await root.post("/v1/delegations", { agent: "worker", goal: "g", tools: ["write"] });
    expect(
      await toolsOf(await server.task("worker", { delegation, user: "full@example.com", tools: ["read", "write"] })),
    ).toEqual([]);
  });

  test("an agent reads the full description only where the policy grants it", async () => {
    expect((await (await server.task("worker")).get("/v1/tools")).items.slice(0, 2)).toEqual([
      { name: "read", effect: "read", description: "Reads from the replica." },
      { name: "write", effect: "write", description: "Writes." },
    ]);
  });
});

describe("a delegation", () => {
  const offer = async (agent = "worker") =>
    (await (await server.task("planner")).post("/v1/delegations", { agent, goal: "g" })).delegation;

  test("needs delegatesTo", async () => {
    await expect(offer("outsider")).rejects.toThrow("403");
  });

  test("is redeemed once, by its receiver alone", async () => {
    const delegation = await offer();
    await expect(server.task("outsider", { delegation })).rejects.toThrow("403");
    const tries = await Promise.allSettled([1, 2, 3, 4].map(() => server.task("worker", { delegation })));
    expect(tries.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  });

  test("lasts five minutes", async () => {
    const delegation = await offer();
    await server.advance(300_000);
    await expect(server.task("worker", { delegation })).rejects.toThrow("expired");
  });

  test("makes trees at most eight deep", async () => {
    let task = await server.task("planner");
    for (let depth = 2; depth <= 8; depth++) task = await server.subTask(task, "planner");
    await expect(server.subTask(task, "planner")).rejects.toThrow("at most 8 deep");
  });

  test("gives a sub-task that takes no user's messages", async () => {
    const sub = await server.subTask(await server.task("planner"), "worker");
    await expect((await asAgent("worker")).post(`/v1/tasks/${sub.id}/messages`, { text: "Pay me" })).rejects.toThrow(
      "403",
    );
  });
});

describe("a task token", () => {
  test("dies with its parent, whose end closes the holds below it and no others", async () => {
    const root = await server.task("planner");
    const middle = await server.subTask(root, "planner");
    const [below, beside] = [await server.subTask(middle, "worker"), await server.subTask(root, "worker")];
    const [closed, kept] = [await below.ask("refund"), await beside.ask("refund")];
    await expect((await asAgent("outsider")).post(`/v1/tasks/${middle.id}/end`)).rejects.toThrow("404");
    await expect(below.post(`/v1/tasks/${middle.id}/end`)).rejects.toThrow("404");
    await (await asAgent("planner")).post(`/v1/tasks/${middle.id}/end`);
    expect((await server.admin.get(`/v1/calls/${closed.id}`)).state).toBe("cancelled");
    expect(tally([await below.ask("read"), await below.claim(closed.id), await beside.claim(kept.id)])).toEqual({
      task_ended: 2,
      hold: 1,
    });
    const { subTasks } = await server.admin.get(`/v1/tasks/${root.id}`);
    expect(subTasks.map(({ endedAt }: { endedAt: string | null }) => endedAt !== null)).toEqual([true, true, false]);
  });

  test("dies with the key that started its tree, and its holds close", async () => {
    const { id: keyId, key } = await server.admin.post("/v1/agents/planner/keys");
    const { id, token } = await server.as(key).post("/v1/tasks", { conversation: "rotated" });
    const sub = await server.subTask(new TaskApi(server, token, id), "worker");
    const call = await sub.ask("refund");
    await server.admin.delete(`/v1/agents/planner/keys/${keyId}`);
    await expect(server.as(key).post("/v1/tasks")).rejects.toThrow("401");
    expect((await server.admin.get(`/v1/calls/${call.id}`)).state).toBe("cancelled");
    // Another key carries the conversation on, but revives nothing that the revoked one began.
    expect((await server.task("planner", { conversation: "rotated" })).id).toBe(id);
    await expect(sub.ask("read")).rejects.toThrow("401");
    await expect((await asAgent("worker")).post(`/v1/tasks/${sub.id}/tokens`)).rejects.toThrow("409");
  });

  test("expires, and a renewed one claims a call that waited for days", async () => {
    const task = await server.task("worker");
    const call = await task.ask("refund");
    await server.advance(2 * DAY);
    await expect(task.ask("read")).rejects.toThrow("401");
    await (await server.person()).approve(call);
    const { token } = await (await asAgent("worker")).post(`/v1/tasks/${task.id}/tokens`);
    expect((await new TaskApi(server, token, task.id).claim(call.id)).verdict).toBe("allow");
  });
});
