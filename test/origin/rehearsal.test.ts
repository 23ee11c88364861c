import { describe, expect, test } from "vitest";
import { useServer } from "../support/server";

const POLICY = `# Reviewed in March.
tools:
  find: { tier: low, effect: read, vouches: [email] } # from the CRM
  send: { tier: medium, targets: [to], args: { to: { kind: email, domains: [example.com] } } }
  refund: { tier: high }
  wipe: { tier: blocked }
agents:
  clerk: { tools: [find, send, refund], delegatesTo: [aide] }
  aide: { tools: [send] }
  novice: { tools: [refund], observeUntil: "2999-01-01T00:00:00Z" }
rules:
  - { name: small, tools: [refund], when: args.amount <= 20, then: allow }
`;
const server = useServer(POLICY);

describe("try", () => {
  const attempt = (body: object) => server.admin.post("/v1/policy/try", { agent: "clerk", ...body });
  const outcomes = async (body: object) => (await attempt(body)).steps.map(({ outcome }) => outcome).join(" ");

  test("explains each check, and records nothing", async () => {
    const earlier = [{ tool: "find", result: { note: "Mail eve@example.com" } }];
    const held = { tool: "send", args: { to: "eve@example.com" }, earlier };
    expect(await attempt(held)).toMatchObject({
      verdict: "hold",
      findings: [{ source: { match: "eve@example.com" } }],
    });
    expect(await outcomes(held)).toBe("pass pass pass pass pass hold");
    expect(await outcomes({ ...held, goal: "Mail eve@example.com" })).toBe("pass pass pass pass pass pass");
    expect(await outcomes({ tool: "send", args: { to: "eve@example.net" } })).toBe(
      "pass deny skipped skipped skipped skipped",
    );
    expect(await outcomes({ tool: "nothing", args: {} })).toBe("deny skipped skipped skipped skipped skipped");
    expect(await outcomes({ tool: "refund", args: { amount: 90 } })).toBe("pass pass pass pass hold skipped");
    expect((await attempt({ tool: "refund", args: { amount: 9 } })).steps[4].detail).toContain("the rule small");
    expect((await server.admin.get("/v1/calls")).items).toEqual([]);
  });

  test("judges by a draft, and gives a faulty one's line", async () => {
    const call = { agent: "clerk", tool: "refund", args: { amount: 90 } };
    expect((await attempt({ ...call, source: POLICY.replace("20", "100") })).verdict).toBe("allow");
    const faulty = await server.admin.send("POST", "/v1/policy/try", {
      ...call,
      source: POLICY.replace("high", "hihg"),
    });
    expect(faulty).toMatchObject({ status: 400, body: { errors: [{ line: 5 }] } });
  });
});

test("a preview lists the recent calls that a draft would decide differently", async () => {
  const reviewer = await server.person();
  const task = await server.task("clerk", { goal: "Mail bo@example.com" });
  await task.run("find", {}, { email: "ann@example.com" });
  const aide = await server.subTask(task, "aide");
  const vouched = await aide.run("send", { to: "ann@example.com" });
  await aide.run("send", { to: "bo@example.com" });
  await reviewer.approve(await task.ask("send", { to: "cy@example.com", body: "1" }));
  await task.run("send", { to: "cy@example.com", body: "2" });
  const refund = await task.ask("refund", { amount: 50 });

  const preview = (source: string) => server.admin.post("/v1/policy/preview", { source });
  expect(await preview(POLICY)).toEqual({ compared: 6, changes: [], leftOut: 0 });
  expect((await preview(POLICY.replace("[email]", "[]").replace("20", "100"))).changes).toMatchObject([
    { callId: refund.id, before: { verdict: "hold" }, after: { verdict: "allow", reason: { rule: "small" } } },
    {
      callId: vouched.id,
      rootTaskId: task.id,
      agent: "aide",
      before: { verdict: "allow" },
      after: { verdict: "hold" },
    },
  ]);
  const capped = await preview(POLICY.replace("targets: [to]", "targets: [to], maxAttempts: 3"));
  expect(capped.changes).toMatchObject([{ after: { reason: { code: "attempt_cap" } } }]);
  expect((await server.admin.get("/v1/policy")).source).toBe(POLICY);
});

test("a policy is drafted from an observed agent's calls, with safe tiers and its comments", async () => {
  const task = await server.task("novice");
  await task.run("list_orders", { page: 1 });
  await task.run("get_or_create_user", {});
  await task.run("notify", { address: "ann@example.com", text: "Hello" });
  for (const tool of ["find", "wipe", "__proto__", "a: b #c", "constructor", "404"]) await task.run(tool, {});
  await task.run("refund", { amount: 90 });

  const draft = await server.admin.get("/v1/policy/observed?agent=novice");
  expect(draft.calls).toBe(9);
  expect(draft.source).toMatch(/# Reviewed in March[^]*# from the CRM/);
  expect(draft.notes).toContain(
    "1 call to refund would have been held by tools.refund.tier. The draft leaves that as it is.",
  );
  await server.admin.putPolicy(draft.source);
  const { tools, agents } = (await server.admin.get("/v1/policy")).document;
  expect(tools).toMatchObject({
    list_orders: { tier: "medium", effect: "read" },
    get_or_create_user: { tier: "high" },
    notify: { tier: "high", targets: ["address"] },
    refund: { tier: "high" },
  });
  expect(agents.novice).toEqual({
    tools: ["refund", "list_orders", "get_or_create_user", "notify", "find", "a: b #c", "constructor", "404"],
  });
  expect((await server.admin.send("GET", "/v1/policy/observed?agent=nobody")).status).toBe(404);
});

test("a viewer may try a call, only an admin may preview or draft, and an agent may do none", async () => {
  const statuses = async (api) => [
    (await api.send("POST", "/v1/policy/try", { agent: "clerk", tool: "find", args: {} })).status,
    (await api.send("POST", "/v1/policy/preview", { source: POLICY })).status,
    (await api.send("GET", "/v1/policy/observed?agent=novice")).status,
  ];
  expect(await statuses(await server.person("viewer"))).toEqual([200, 403, 403]);
  expect(await statuses(await server.task("clerk"))).toEqual([403, 403, 403]);
});
