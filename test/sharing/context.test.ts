import { describe, expect, onTestFinished, test } from "vitest";
import { SHARING_LIMITS } from "@/lib/contracts/sharing";
import { listSharingEvents } from "@/lib/server/sharing/events";
import type { Api } from "../support/api";
import { auditEntries } from "../support/audit";
import { onPostgres, useServer } from "../support/server";
import { forget, POLICY, put, readings, team } from "./setup";

const server = useServer(POLICY);
const entriesOf = async (tree: string, type: string) =>
  (await auditEntries(server)).filter((entry) => entry.tree === tree && entry.type === type);

async function everyPage(api: Api, path: string) {
  const pages = [await api.get(path)];
  while (pages.at(-1).nextCursor)
    pages.push(await api.get(`${path}&cursor=${encodeURIComponent(pages.at(-1).nextCursor)}`));
  return pages.map(({ items }) => items);
}

test("a tree shares its context, and another tree sees none of it", async () => {
  const { planner, executor } = await team(server);
  const path = `plan/${encodeURIComponent("步骤/1?")}`;
  const value = { z: [1.5, null], a: "\u0000\ud800", key: "AKIAIOSFODNN7EXAMPLE" };
  expect((await put(planner, path, value)).body).toMatchObject({ value, version: 1 });
  await server.restart();
  const read = await executor.send("GET", `/v1/context/${path}`);
  expect(JSON.stringify(read.body.value)).toBe(JSON.stringify(value));
  expect([read.headers.get("etag"), read.body.author]).toEqual([
    '"1"',
    { kind: "agent", agent: "planner", taskId: planner.id },
  ]);
  expect((await (await server.task("planner")).send("GET", `/v1/context/${path}`)).status).toBe(404);
  await put(planner, "plan/empty", null);
  expect(await executor.get("/v1/context/plan/empty")).toMatchObject({ value: null, version: 1 });
});

test("reading and writing are granted apart, and only to an open task", async () => {
  const { planner, executor } = await team(server);
  expect((await put(executor, "log/1", "done")).status).toBe(200);
  for (const path of ["log/1", "log", "nowhere/1"])
    expect((await executor.send("GET", `/v1/context/${path}`)).status).toBe(403);
  await planner.post(`/v1/tasks/${planner.id}/end`);
  expect((await put(executor, "log/2", "late")).status).toBe(409);
  expect((await executor.send("GET", "/v1/context/settings/interval")).status).toBe(409);
});

test("a halted tree can neither read, write nor send, and a person can still put it right", async () => {
  const [{ planner, executor }, person] = [await team(server), await server.person()];
  const waiting = executor.send("GET", "/v1/messages?wait=60");
  await person.post("/v1/halts", { scope: "task", id: planner.id });
  const refused = [
    await waiting,
    await put(executor, "log/1", "ran"),
    await executor.send("GET", "/v1/context/settings/interval"),
    await executor.send("POST", "/v1/messages", { to: "planner", body: "help" }),
  ];
  for (const { status, body } of refused)
    expect([status >= 400, body.detail]).toEqual([true, expect.stringMatching(/halt/i)]);
  expect((await person.send("PUT", `/v1/tasks/${planner.id}/context/settings/interval`, { value: 9 })).status).toBe(
    200,
  );
});

test("each refused write changes nothing, is audited and raises a WARN", async () => {
  const { planner, executor } = await team(server);
  for (const path of ["log/first", "results/page", "scratch/note"]) await put(planner, path, "planner's");
  for (const path of ["plan/steps", "settings/interval", "settings/proxy", "log/first", "results/page"])
    expect([path, (await put(executor, path, 0.2)).status]).toEqual([path, 403]);
  expect((await put(planner, "log/first", "again")).status).toBe(403);
  expect((await entriesOf(planner.id, "context.refused")).map(({ cause }) => cause)).toEqual([
    "region",
    "person_only",
    "person_only",
    "append_only",
    "not_owner",
    "append_only",
  ]);
  expect(await server.sql(`SELECT id FROM "Alert" WHERE "rootId" = $1 AND level = 'WARN'`, [planner.id])).toHaveLength(
    6,
  );
  expect(await executor.get("/v1/context/settings/interval")).toMatchObject({ value: 2, version: 0 });
  expect((await planner.get("/v1/context/results/page")).value).toBe("planner's");
  expect((await put(executor, "scratch/note", "executor's")).body.version).toBe(2);
  expect((await put(planner, "results/page", "better")).body.version).toBe(2);
});

test("a write can require a version, or that there is none", async () => {
  const { planner } = await team(server);
  const cases: [string, Record<string, string>, number][] = [
    ["plan/a", { "if-match": "*" }, 412],
    ["plan/a", { "if-none-match": "*" }, 200],
    ["plan/a", { "if-none-match": "*" }, 412],
    ["plan/a", { "if-match": '"2"' }, 412],
    ["plan/a", { "if-match": '"1"' }, 200],
    ["plan/a", { "if-match": "2" }, 200],
    ["plan/a", { "if-match": '"9", W/"3"' }, 200],
    ["plan/a", { "if-match": "latest" }, 400],
    ["settings/pages", { "if-none-match": "*" }, 412],
    ["settings/pages", { "if-match": '"0"' }, 200],
  ];
  for (const [path, headers, status] of cases)
    expect([path, headers, (await put(planner, path, 1, headers)).status]).toEqual([path, headers, status]);
});

test("of racing writes over one version, on any node, exactly one wins", async () => {
  const { planner } = await team(server);
  const node = onPostgres ? await server.secondNode() : server;
  if (onPostgres) onTestFinished(() => node.stop());
  await put(planner, "plan/count", 0);
  for (const version of [1, 2, 3]) {
    const racing = Array.from({ length: 20 }, (_, index) =>
      put((index % 2 ? node : server).adopt(planner), "plan/count", index, { "if-match": `"${version}"` }),
    );
    expect((await Promise.all(racing)).map(({ status }) => status).sort()).toEqual([200, ...Array(19).fill(412)]);
  }
});

test("a retried write counts once", async () => {
  const { executor } = await team(server);
  const headers = { "idempotency-key": "k", "if-none-match": "*" };
  const first = await put(executor, "log/1", "a", headers);
  await forget(server);
  expect((await put(executor, "log/1", "a", headers)).body).toEqual(first.body);
  expect((await put(executor, "log/1", "b", headers)).status).toBe(422);
});

test("only a person changes a person's key, and every write keeps its before, after and author", async () => {
  const [{ planner, executor }, person] = [await team(server), await server.person()];
  const edit = (api: Api, path: string, value: unknown) =>
    api.send("PUT", `/v1/tasks/${executor.id}/context/${path}`, { value });
  for (const api of [server.admin, planner]) expect((await edit(api, "settings/interval", 0.2)).status).toBe(403);
  expect((await edit(person, "settings/interval", 5)).status).toBe(200);
  expect((await executor.get("/v1/context/settings/interval")).value).toBe(5);
  await put(executor, "log/1", "ran");
  expect((await edit(person, "log/1", "did not run")).status).toBe(403);
  await put(planner, "plan/steps", [1]);
  await edit(person, "plan/steps", [2]);
  await edit(person, "plan/note", "mine");
  expect((await put(planner, "plan/note", "planner's")).status).toBe(403);

  const { items } = await listSharingEvents(server.running.services.prisma, planner.id, { limit: 100 });
  expect(items).toMatchObject([
    { key: "interval", before: 2, after: 5, by: person.email },
    { key: "1", before: undefined, after: "ran", by: "executor" },
    { key: "steps", before: undefined, after: [1], by: "planner" },
    { key: "steps", before: [1], after: [2], by: person.email },
    { key: "note" },
  ]);
  const written = await entriesOf(planner.id, "context.written");
  expect(written[3]).toMatchObject({ by: person.id, before: written[2].after });
  const shown = (await everyPage(person, `/v1/tasks/${planner.id}/context?limit=2`)).flat();
  expect(shown.map(({ region, key, by }) => `${region}/${key} ${by}`)).toEqual([
    "log/1 executor",
    `plan/note ${person.email}`,
    `plan/steps ${person.email}`,
    `settings/interval ${person.email}`,
    "settings/pages policy",
  ]);
});

test("what an agent reads vouches for nothing, shows on the card, and is stored once for each version", async () => {
  const { planner, executor } = await team(server);
  await put(planner, "plan/to", { email: "stranger@evil.example" });
  for (const path of ["plan/to", "plan/to", "plan"]) await executor.get(`/v1/context/${path}`);
  await forget(server);
  await executor.get("/v1/context/plan/to");
  expect(await readings(server, planner.id)).toBe(1);
  const held = await executor.ask("send_email", { to: "stranger@evil.example" });
  expect(held).toMatchObject({ verdict: "hold", reason: { code: "unvouched" } });
  expect(JSON.stringify(await server.admin.get(`/v1/calls/${held.id}`))).toContain("context plan/to");
  await put(planner, "plan/to", "another");
  await executor.get("/v1/context/plan");
  expect(await readings(server, planner.id)).toBe(2);
});

test("sizes and counts are bounded for each agent, and large values make short pages", async () => {
  const { planner, executor } = await team(server);
  const large = "x".repeat(SHARING_LIMITS.valueBytes - 2);
  expect((await put(planner, "plan/big", `${large}x`)).status).toBe(413);
  expect((await put(planner, `plan/${"k".repeat(101)}`, 1)).status).toBe(400);
  expect((await planner.send("PUT", "/v1/context/plan/a", {})).status).toBe(400);
  for (const key of "abcdef") await put(planner, `plan/${key}`, large);
  const pages = await everyPage(executor, "/v1/context/plan?limit=100");
  expect([
    pages.length > 1,
    pages
      .flat()
      .map(({ key }) => key)
      .join(""),
  ]).toEqual([true, "abcdef"]);

  const use = async (column: string, amount: number) => {
    await server.sql(`UPDATE "SharingUse" SET ${column} = $1 WHERE id = $2`, [amount, `${planner.id} planner`]);
    await forget(server);
  };
  await use("keys", SHARING_LIMITS.keys - 1);
  for (const [key, status] of [
    ["last", 200],
    ["more", 409],
    ["last", 200],
  ] as const)
    expect((await put(planner, `plan/${key}`, 1)).status).toBe(status);
  await use("bytes", SHARING_LIMITS.totalBytes - 100);
  expect((await put(planner, "plan/last", 1)).status).toBe(409);
  expect((await put(executor, "results/own", 1)).status).toBe(200);
});

describe("a policy", () => {
  const faults = async (source: string) =>
    (await server.admin.send("PUT", "/v1/policy", source, { "content-type": "application/yaml" })).body.errors;

  test.each([
    ["settings: { initial", "setings: { initial", 'did you mean "settings"'],
    ["[interval, proxy]", "[intervall]", 'did you mean "interval"'],
    ["sendsTo: [planner]", "sendsTo: [planer]", 'did you mean "planner"'],
    ["appendOnly: true", "appendOnly: true, anyWriter: true", "cannot go with appendOnly"],
  ])("with %s changed to %s is refused", async (right, wrong, message) => {
    expect(await faults(POLICY.replace(right, wrong))).toMatchObject([{ message: expect.stringContaining(message) }]);
  });
});
