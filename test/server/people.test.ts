import { describe, expect, test } from "vitest";
import { recoveryLink } from "@/lib/server/people/links";
import { PASSWORD } from "../support/api";
import { auditEntries } from "../support/audit";
import { useServer } from "../support/server";
import { times } from "../support/tally";

const server = useServer(
  "tools: { refund: { tier: high }, wire: { tier: critical } }\nagents: { clerk: { tools: [refund, wire] } }",
);
const tokenOf = (link: string) => new URL(link).hash.slice(1);
const signIn = async (email: string, password = PASSWORD) =>
  server.as().send("POST", "/v1/tokens", { email, password });

describe("the first admin", () => {
  test("is made by the printed link, once", async () => {
    const token = tokenOf(server.running.setupLink!);
    const setUp = async (email: string, given = token) =>
      (await server.as().send("POST", "/v1/setup", { token: given, email, password: PASSWORD })).status;
    expect(await setUp("first@example.com", `${token}x`)).toBe(403);
    expect((await Promise.all([setUp(" First@Example.com"), setUp("first@example.com")])).sort()).toEqual([200, 409]);
    expect(await setUp("second@example.com")).toBe(409);
    expect(await server.as((await signIn("FIRST@example.com")).body.token).get("/v1/me")).toMatchObject({
      role: "admin",
      canReview: false,
    });
    await server.restart();
    expect(server.running.setupLink).toBeUndefined();
  });

  test("cannot be removed or demoted while the last", async () => {
    const [{ id }] = (await server.admin.get("/v1/users")).items;
    await expect(server.admin.delete(`/v1/users/${id}`)).rejects.toThrow("last admin");
    await expect(server.admin.patch(`/v1/users/${id}`, { role: "viewer" })).rejects.toThrow("last admin");
  });
});

test("a recovery link sets a password once, ends old tokens, and lasts an hour", async () => {
  const person = await server.person("admin");
  const link = () => tokenOf(recoveryLink(server.running.services.settings, person.email));
  const recover = async (token: string) =>
    (await server.as().send("POST", "/v1/recover", { token, password: "another password" })).status;
  const [token, unused] = [link(), link()];
  expect([await recover(token), await recover(token)]).toEqual([200, 409]);
  await expect(person.get("/v1/me")).rejects.toThrow("401");
  expect([(await signIn(person.email)).status, (await signIn(person.email, "another password")).status]).toEqual([
    401, 200,
  ]);
  await server.advance(3_600_001);
  expect(await recover(unused)).toBe(403);
});

test("guesses sent together are limited, the right password too, until time has passed", async () => {
  const { email } = await server.person("viewer");
  const statuses = (await times(14, () => signIn(email, "wrong"))).map(({ status }) => status);
  expect(statuses.filter((status) => status === 401)).toHaveLength(10);
  const refused = await signIn(email);
  expect([refused.status, Number(refused.headers.get("retry-after")) > 0]).toEqual([429, true]);
  await server.advance(300_000);
  expect((await signIn(email)).status).toBe(200);
});

test("a new role and a removal bind the next request, and a review keeps its author", async () => {
  const [person, task] = [await server.person(), await server.task("clerk")];
  const denied = await person.deny(await task.ask("refund"));
  await server.admin.patch(`/v1/users/${person.id}`, { role: "viewer" });
  await expect(person.approve(await task.ask("refund"))).rejects.toThrow("403");
  await server.admin.delete(`/v1/users/${person.id}`);
  await expect(person.get("/v1/me")).rejects.toThrow("401");
  expect((await signIn(person.email)).status).toBe(401);
  expect((await server.admin.get(`/v1/calls/${denied.id}`)).reviews).toMatchObject([{ email: person.email }]);
  await server.admin.post("/v1/users", { email: person.email, role: "viewer", password: PASSWORD });
});

test("a removed reviewer's approval no longer counts for a call that has not run", async () => {
  const [removed, staying, task] = [await server.person(), await server.person(), await server.task("clerk")];
  const [single, critical] = [await task.ask("refund"), await task.ask("wire")];
  for (const call of [single, critical]) await removed.approve(call);
  await server.admin.delete(`/v1/users/${removed.id}`);
  expect(await staying.approve(critical)).toMatchObject({ state: "held", approvedBy: [staying.id] });
  expect((await task.claim(single.id)).verdict).toBe("hold");
  await staying.approve(single);
  expect((await task.claim(single.id)).verdict).toBe("allow");
});

test("every kind of change is in the audit log, which holds no body, address or credential", async () => {
  const [person, task] = [
    await server.person(),
    await server.task("clerk", { goal: "a private goal", user: "a private user" }),
  ];
  const call = await task.ask("refund", { to: "a private argument" });
  await person.approve(call, "a private note");
  await task.claim(call.id);
  await task.report(call.id, { result: "a private result" });
  await person.delete("/v1/tokens/current");

  const entries = await auditEntries(server);
  expect(entries.filter((entry) => entry.call === call.id)).toMatchObject([
    { type: "call.asked", verdict: "hold", argsHash: call.argsHash, policy: 1 },
    { type: "call.reviewed", by: person.id, decision: "approve" },
    { type: "call.claimed", verdict: "allow" },
    { type: "call.finished", failed: false },
  ]);
  const kinds = ["added", "changed", "removed", "recovered", "signedIn", "signInFailed", "signedOut"].map(
    (kind) => `person.${kind}`,
  );
  expect(entries.map(({ type }) => type)).toEqual(
    expect.arrayContaining([...kinds, "policy.saved", "key.created", "task.started"]),
  );
  expect(JSON.stringify(entries)).not.toMatch(/a private|@example|hl_(key|task|user)_/);
  const stored = await server.sql(`SELECT t::text FROM "AgentKey" t UNION ALL SELECT t::text FROM "TaskToken" t
    UNION ALL SELECT t::text FROM "PersonToken" t UNION ALL SELECT t::text FROM "Person" t`);
  expect(JSON.stringify(stored)).not.toMatch(new RegExp(`hl_(key|task|user)_|${PASSWORD}`));
});
