import { beforeAll, expect, test } from "vitest";
import type { TaskApi } from "../support/api";
import { useServer } from "../support/server";
import { is, tally, times } from "../support/tally";

const server = useServer(`
tools:
  fetch: { tier: low, effect: read, failsWhen: 'result.body.contains("captcha")' }
  unbraked: { tier: low, breaker: false }
  write: { tier: low }
  send: { tier: medium, targets: [] }
agents:
  one: { tools: &all [fetch, unbraked, write, send] }
  two: { tools: *all }
  three: { tools: *all }
  wary: { tools: *all, careful: { after: 2, lasts: 10m, rate: { perHour: 1, burst: 3 } } }
`);
let one: TaskApi, two: TaskApi, three: TaskApi;
beforeAll(
  async () =>
    void ([one, two, three] = [await server.task("one"), await server.task("two"), await server.task("three")]),
);

let hosts = 0;
const newSite = () => ({ url: `https://site${++hosts}.test/` });
const DOWN = { error: "Unavailable", status: 503 };

async function finish(task: TaskApi, site: object, report: object, count = 1) {
  for (let n = 0; n < count; n++) {
    const call = await task.ask("fetch", site);
    expect(call.reason.code).toBe("tier");
    await task.report(call.id, report);
  }
}
const codeFor = async (task: TaskApi, site: object) => (await task.ask("fetch", site)).reason.code;
const alerts = (kind: string) => server.sql('SELECT level, subject FROM "Alert" WHERE kind = $1', [kind]);

test.each([
  [DOWN],
  [{ error: "Request timed out." }],
  [{ error: { name: "Error", code: "UND_ERR_CONNECT_TIMEOUT", message: "fetch failed" } }],
  [{ result: "Slow down", status: 429 }],
  [{ error: { name: "TimeoutError", message: "The operation was aborted" } }],
  [{ error: "connect ETIMEDOUT 192.0.2.1:443" }],
  [{ result: { body: "Solve this captcha" }, status: 200 }],
])("three of %j in a row open it, for that agent and host alone", async (report) => {
  const site = newSite();
  await finish(one, site, report, 3);
  const refused = await one.ask("fetch", site);
  expect([refused.reason.code, Math.round(refused.retryAfterMs / 10_000)]).toEqual(["circuit_open", 3]);
  expect([await codeFor(two, site), await codeFor(one, newSite())]).toEqual(["tier", "tier"]);
  expect(await alerts("breaker_opened")).toContainEqual({
    level: "CRITICAL",
    subject: `fetch at site${hosts - 1}.test`,
  });
});

test.each([
  [{ result: "fine" }],
  [{ error: "Not found", status: 404 }],
  [{ error: "Unknown option: timeout" }],
  [{ error: "not found: docs/request_timeout.md" }],
  [{ error: "KeyError: DB_TIMEOUT" }],
  [{ error: "FAIL a.test.ts: Test timed out in 5000ms" }],
])("%j is no outage, and ends a run of them", async (report) => {
  const site = newSite();
  await finish(one, site, DOWN, 2);
  await finish(one, site, report);
  await finish(one, site, DOWN, 2);
  expect(await codeFor(one, site)).toBe("tier");
});

test("two agents' failures open it for all", async () => {
  const [inTurn, apart] = [newSite(), newSite()];
  for (const task of [one, two, one]) await finish(task, inTurn, DOWN);
  for (const task of [one, two]) await finish(task, apart, DOWN, 3);
  expect([await codeFor(three, inTurn), await codeFor(three, apart)]).toEqual(["circuit_open", "circuit_open"]);
  await server.advance(30_000);
  expect(tally(await times(9, (n) => [one, two, three][n % 3]!.ask("fetch", apart)))).toEqual({
    allow: 1,
    circuit_open: 8,
  });
});

test("Retry-After is honoured, up to 15 minutes, across a restart", async () => {
  const [brief, endless] = [newSite(), newSite()];
  await finish(one, brief, { ...DOWN, retryAfterMs: 120_000 });
  await finish(one, brief, DOWN, 2);
  await finish(one, endless, { ...DOWN, retryAfterMs: 1e12 }, 3);
  await server.restart();
  const minutes = async (site: object) => Math.round((await one.ask("fetch", site)).retryAfterMs / 60_000);
  expect([await minutes(brief), await minutes(endless)]).toEqual([2, 15]);
});

test("after the cool-down one trial goes through, and only its success closes it", async () => {
  const site = newSite();
  const early = await one.ask("fetch", site);
  await finish(one, site, DOWN, 3);
  const trial = async () => {
    await server.advance(30_000);
    const asked = await times(8, () => one.ask("fetch", site));
    expect(tally(asked)).toEqual({ allow: 1, circuit_open: 7 });
    return asked.find(({ verdict }) => verdict === "allow").id;
  };
  await one.report(await trial(), DOWN);
  await one.report(early.id, { result: "from before it opened" });
  expect(await codeFor(one, site)).toBe("circuit_open");

  await trial();
  // That one never reports, so it fails after one cool-down, and another follows.
  await server.advance(30_000);
  expect(await codeFor(one, site)).toBe("circuit_open");
  await one.report(await trial(), { result: "back" });
  expect(tally(await times(4, () => one.ask("fetch", site)))).toEqual({ allow: 4 });
});

test("a person can close it, and a tool can go without", async () => {
  const site = newSite();
  await finish(one, site, DOWN, 3);
  const { breakers } = await server.admin.get("/v1/overview");
  const open = breakers.find(({ host }: { host: string }) => site.url.includes(host));
  expect(open).toMatchObject({ tool: "fetch", agent: "one" });
  await server.admin.post("/v1/breakers/close", { key: open.key });
  expect(await codeFor(one, site)).toBe("tier");
  for (let n = 0; n < 5; n++) await one.report((await one.ask("unbraked", { n })).id, DOWN);
});

test("repeated trips put an agent in careful mode, until a person or time restores it", async () => {
  const task = await server.task("wary");
  const trip = async () => {
    for (let n = 0; n < 2; n++) {
      expect((await task.ask("write")).verdict).toBe("allow");
      await finish(task, newSite(), DOWN, 3);
    }
  };
  await trip();
  for (let n = 0; n < 4; n++) expect(await task.ask("write")).toMatchObject(is("deny", "careful"));
  expect(await task.ask("send")).toMatchObject(is("hold", "careful"));
  expect(tally(await times(5, () => task.ask("fetch", newSite())))).toEqual({ allow: 3, rate_limited: 2 });
  expect((await task.get("/v1/tools")).items.map(({ name }: { name: string }) => name)).toEqual(["fetch", "send"]);
  expect((await server.admin.get("/v1/overview")).agents).toContainEqual(
    expect.objectContaining({ name: "wary", state: "careful" }),
  );

  await server.admin.post("/v1/agents/wary/restore");
  await trip();
  await server.advance(600_000);
  expect((await task.ask("write")).verdict).toBe("allow");
});
