import { beforeAll, describe, expect, test } from "vitest";
import type { PersonApi, TaskApi } from "../support/api";
import { useServer } from "../support/server";
import { is, tally, times } from "../support/tally";

const server = useServer(`
tools:
  read: { tier: low, effect: read }
  write: { tier: low, maxAttempts: 3 }
  paced: { tier: low, rate: { perHour: 1 } }
  refund: { tier: high }
agents:
  free: { tools: &all [read, write, paced, refund], delegatesTo: [byAgent, checker, lone, first, second, audited] }
  planner: { tools: [], delegatesTo: [free, byAgent, checker, lone], plan: { acceptedBy: [person] } }
  byAgent: { tools: *all, plan: { acceptedBy: [checker] } }
  checker: { tools: [] }
  audited: { tools: *all, audit: true, careful: { tools: [read] } }
  thorough: { tools: *all, audit: { completion: 1, successRate: 0.5 } }
  lone: { tools: [read], auditor: true }
  first: { auditor: { confirm: true } }
  second: { auditor: { confirm: true } }
`);
let reviewer: PersonApi;
beforeAll(async () => void (reviewer = await server.person()));
const submit = (task: TaskApi, ...calls: object[]) => task.post("/v1/plans", { calls });
const reportOf = (task: TaskApi) => server.admin.get(`/v1/tasks/${task.id}/report`);

describe("a plan", () => {
  test("learns what would be held or denied, and uses up nothing", async () => {
    const task = await server.task("free", { budget: { calls: 7 } });
    const { steps, fitsBudget, verdict } = await submit(
      task,
      { tool: "write", count: 3 },
      { tool: "write" },
      { tool: "refund" },
      { tool: "paced", count: 3 },
      { tool: "nope" },
    );
    expect(steps).toMatchObject([
      is("allow", "tier"),
      is("deny", "attempt_cap"),
      is("hold", "tier"),
      is("allow", "tier"),
      is("deny", "tool_unknown"),
    ]);
    expect([fitsBudget, verdict]).toEqual([true, "allow"]);
    expect((await submit(task, { tool: "read", count: 8 })).fitsBudget).toBe(false);
    expect(tally([...(await times(3, () => task.ask("write"))), await task.ask("paced")])).toEqual({ allow: 4 });
  });

  test("that a person must accept then covers exactly its steps, for the sub-tasks too", async () => {
    const root = await server.task("planner");
    const worker = await server.subTask(root, "free");
    expect(await worker.ask("read", { early: true })).toMatchObject(is("hold", "unplanned"));
    const plan = await submit(
      root,
      { tool: "read", count: 2 },
      { tool: "read", args: { id: 1 } },
      { tool: "write", args: { id: 1 } },
      { tool: "refund" },
    );
    expect(plan).toMatchObject({ verdict: "hold", steps: [{ verdict: "allow" }, {}, {}, { verdict: "hold" }] });
    await reviewer.approve(plan);
    expect((await root.claim(plan.id)).verdict).toBe("allow");

    expect(await worker.ask("write", { id: 2 })).toMatchObject(is("hold", "unplanned"));
    expect(tally([await worker.ask("write", { id: 1, text: "free" }), await worker.ask("read", { id: 1 })])).toEqual({
      allow: 2,
    });
    expect(tally(await times(4, (n) => worker.ask("read", { n })))).toEqual({ allow: 2, hold: 2 });
    expect(await worker.ask("refund")).toMatchObject(is("hold", "tier"));
    expect((await submit(worker, { tool: "write", args: { id: 3 } })).verdict).toBe("hold");
  });

  test("below an agent that needs a person cannot be accepted by an agent, and binds no auditor", async () => {
    const root = await server.task("planner");
    const [worker, checker] = [await server.subTask(root, "byAgent"), await server.subTask(root, "checker")];
    const { id, argsHash } = await submit(worker, { tool: "read" });
    await expect(checker.post(`/v1/plans/${id}`, { decision: "approve", argsHash })).rejects.toThrow("404");
    expect((await server.admin.get("/v1/approvals")).items).toContainEqual(expect.objectContaining({ id }));
    expect((await (await server.subTask(root, "lone")).ask("read")).verdict).toBe("allow");
  });

  test("in a dry run is only forecast", async () => {
    const task = await server.task("free");
    expect((await task.post("/v1/plans?dryRun=true", { calls: [{ tool: "refund" }] })).steps).toMatchObject([
      is("hold", "tier"),
    ]);
    expect((await reportOf(task)).plans).toEqual([]);
  });

  test("that an agent must accept is seen by that agent alone, and only in its tree", async () => {
    const root = await server.task("free");
    await submit(root, { tool: "read" });
    const [worker, checker, stranger] = [
      await server.subTask(root, "byAgent"),
      await server.subTask(root, "checker"),
      await server.task("checker"),
    ];
    const [plan, refund] = [await submit(worker, { tool: "read", args: { id: 1 } }), await worker.ask("refund")];
    expect((await worker.ask("read")).verdict).toBe("hold");
    expect((await server.admin.get("/v1/approvals")).items).not.toContainEqual(
      expect.objectContaining({ id: plan.id }),
    );
    expect((await checker.get("/v1/plans")).items).toMatchObject([
      { id: plan.id, agent: "byAgent", calls: [{ tool: "read" }] },
    ]);

    const accept = (by: TaskApi, { id, argsHash } = plan) =>
      by.post(`/v1/plans/${id}`, { decision: "approve", argsHash });
    for (const by of [worker, root, stranger]) await expect(accept(by)).rejects.toThrow("404");
    await expect(accept(checker, refund)).rejects.toThrow("404");
    await accept(checker);
    expect((await worker.ask("read", { id: 1 })).verdict).toBe("allow");
  });
});

describe("the auditor on numbers", () => {
  async function finish(task: TaskApi, reports: object[]) {
    for (const [n, report] of reports.entries()) await task.report((await task.ask("read", { n })).id, report);
  }
  const many = (count: number, report: object) => Array<object>(count).fill(report);
  const [OK, FAILED, MISSING] = [{ result: 1 }, { error: "no" }, { result: "", status: 404 }];

  test.each([
    ["one failure in ten", "audited", [FAILED, ...many(9, OK)], "tier"],
    ["failures short of the sample", "audited", many(9, FAILED), "tier"],
    ["an agent that is not audited", "free", many(12, FAILED), "tier"],
    ["two failures in ten", "audited", [FAILED, FAILED, ...many(8, OK)], "vetoed"],
    ["two 404s in ten", "thorough", [...many(8, OK), MISSING, MISSING], "vetoed"],
  ])("judges %s", async (_, agent, reports, code) => {
    const task = await server.task(agent);
    await finish(task, reports);
    expect((await task.ask("read")).reason.code).toBe(code);
    await server.admin.post("/v1/agents/audited/restore");
  });

  test("at the end, calls that never reported have not succeeded", async () => {
    const task = await server.task("thorough");
    await times(10, (n) => task.ask("read", { n }));
    await task.post(`/v1/tasks/${task.id}/end`);
    expect((await reportOf(task)).veto.reason).toContain("0 of 10");
  });

  test("stops the whole tree, closes its holds, lists what to undo, and makes the agent careful", async () => {
    const root = await server.task("free");
    const worker = await server.subTask(root, "audited");
    const held = await root.ask("refund");
    await worker.report((await worker.ask("write", { file: "a" })).id, { result: null, effects: [{ created: "a" }] });
    await finish(worker, many(9, FAILED));
    expect(tally([await root.ask("read"), await root.claim(held.id)])).toEqual({ vetoed: 2 });
    expect(await reportOf(root)).toMatchObject({
      figures: { finished: 10, successRate: 0.1 },
      veto: { by: "agents.audited.audit", confirmed: true, reason: expect.stringContaining("1 of 10") },
      sideEffects: [{ tool: "write", args: { file: "a" }, effects: [{ created: "a" }] }],
    });
    expect(await server.sql(`SELECT level FROM "Alert" WHERE kind = 'veto' AND "rootId" = $1`, [root.id])).toEqual([
      { level: "CRITICAL" },
    ]);
    expect(await (await server.task("audited")).ask("write")).toMatchObject(is("deny", "careful"));
  });

  test.each([
    [[OK, OK], null],
    ...[FAILED, MISSING, { result: { isError: true } }].map((report): [object[], unknown] => [
      [OK, report],
      expect.objectContaining({ reason: expect.stringContaining("1 of 2 planned") }),
    ]),
  ])("at the end, a step that ran is complete only if it succeeded", async (reports, veto) => {
    const task = await server.task("thorough");
    await submit(task, { tool: "read", count: 2 });
    await finish(task, reports);
    await task.post(`/v1/tasks/${task.id}/end`);
    expect((await reportOf(task)).veto).toEqual(veto);
  });
});

describe("an agent in an auditor's role", () => {
  test("reads its own tree, which others may not, and vetoes it", async () => {
    const root = await server.task("free");
    await root.run("write", { n: 1 }, "done");
    const auditor = await server.subTask(root, "lone");
    await expect(root.get("/v1/tree/calls")).rejects.toThrow("403");
    await expect(root.post("/v1/vetoes", { reason: "No" })).rejects.toThrow("403");
    expect((await auditor.get("/v1/tree/calls")).items).toMatchObject([{ tool: "write", result: "done" }]);
    expect(await auditor.post("/v1/vetoes", { reason: "Wrong data" })).toEqual({ state: "vetoed" });
    expect(await root.ask("read")).toMatchObject(is("deny", "vetoed"));
    expect((await auditor.get("/v1/tree")).veto).toMatchObject({ by: "lone", reason: "Wrong data" });
  });

  test("may need another auditor to confirm, and cannot be its own second", async () => {
    const root = await server.task("free");
    const veto = async (agent: string) =>
      (await (await server.subTask(root, agent)).post("/v1/vetoes", { reason: "No" })).state;
    expect([await veto("first"), await veto("first"), (await root.ask("read")).verdict]).toEqual([
      "awaiting_confirmation",
      "awaiting_confirmation",
      "allow",
    ]);
    expect([await veto("second"), (await root.ask("read")).verdict]).toEqual(["vetoed", "deny"]);
  });

  test.each([
    ["agents: { a: { auditor: true, tools: [w] } }", "may not act"],
    [
      "agents: { a: { audit: { sucessRate: 1 } } }",
      'line 2: agents.a.audit.sucessRate: is not a known field (did you mean "successRate"?)',
    ],
    ["agents: { a: { audit: { successRate: 90 } } }", "a share from 0 to 1"],
    ["agents: { a: { plan: { acceptedBy: [a] } } }", "its own plan"],
  ])("the policy %s is refused", async (agents, message) => {
    await expect(server.admin.putPolicy(`tools: { w: { tier: low } }\n${agents}`)).rejects.toThrow(message);
  });
});
