import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { ServerProcess } from "../support/process";
import { onPostgres } from "../support/server";
import { SOON, useAlerts } from "./setup";
import { eventsOf, httpStandIn, type StandIn } from "./stand-ins";

const alerts = useAlerts();
const { server } = alerts;
const [MINUTE, DAY] = [60_000, 86_400_000];

const arrivals = (standIn: StandIn, count: number) => expect.poll(() => standIn.taken.length, SOON).toBe(count);
const failed = () => expect.poll(alerts.channels, SOON).toMatchObject([{ health: "failing" }]);

async function secondNode() {
  if (!onPostgres) return;
  const node = await server.secondNode();
  onTestFinished(() => node.stop());
}

test("the first of its kind goes at once, and its repeats are summed up five minutes later", async () => {
  await secondNode();
  const hook = await httpStandIn("webhook");
  await alerts.add(hook.target);
  const repeats = (count: number) =>
    Array.from({ length: count }, (_, index) => ({ subject: "fetch", message: `no. ${index}` }));
  await alerts.raise(...repeats(450));
  await arrivals(hook, 1);
  await alerts.raise(...repeats(3), { message: "another subject" });
  await arrivals(hook, 2);
  await alerts.pass(5 * MINUTE);
  await arrivals(hook, 3);
  await alerts.raise(...repeats(1));
  await alerts.drain(5 * MINUTE);
  await alerts.pass(10 * MINUTE);
  await alerts.raise(...repeats(1));
  await arrivals(hook, 5);
  expect(eventsOf(hook)).toMatchObject([
    { type: "alert.raised", data: { message: "no. 0" } },
    { type: "alert.raised", data: { message: "another subject" } },
    { type: "alert.repeated", data: { count: 452, latest: { message: "no. 2" } } },
    { type: "alert.repeated", data: { count: 1 } },
    { type: "alert.raised" },
  ]);
});

test("a channel that is down for days is tried ever more seldom, and then gets everything", async () => {
  const hook = await httpStandIn("webhook", alerts.nowMs);
  hook.intercept = (response) => response.destroy();
  await alerts.add(hook.target);
  await alerts.raise({ message: "first" });
  await failed();
  for (let step = 0; step < 20; step++) await alerts.pass(1000);
  const gaps = hook.requests.slice(1).map(({ atMs }, index) => atMs - hook.requests[index]!.atMs);
  expect(gaps.length).toBeGreaterThan(1);
  gaps.forEach((gap, index) => expect(gap).toBeGreaterThan(Math.min(2 ** index, 15) * 900));

  await alerts.raise({ message: "second" });
  await alerts.pass(3 * DAY);
  await server.restart();
  expect(await alerts.channels()).toMatchObject([{ health: "failing", pending: 2 }]);
  hook.intercept = undefined;
  await alerts.drain(MINUTE);
  expect(hook.taken.map((body) => JSON.parse(body).data.message).sort()).toEqual(["first", "second"]);
  expect(new Set(hook.requests.map(({ id, body }) => `${String(id)} ${body}`)).size).toBe(2);
});

test.each([
  ["slack", 429, { "retry-after": "120" }, "", 2 * MINUTE],
  ["webhook", 503, { "retry-after": new Date(Date.now() + 30 * MINUTE).toUTCString() }, "", 25 * MINUTE],
  ["dingtalk", 200, {}, '{"errcode":130101}', 10 * MINUTE],
] as const)(
  "when %s says to wait, nothing is sent until then, not even a test",
  async (kind, status, headers, body, waitMs) => {
    const standIn = await httpStandIn(kind, alerts.nowMs);
    standIn.intercept = (response) => standIn.requests.length === 1 && response.writeHead(status, headers).end(body);
    const channel = await alerts.add(standIn.target);
    await alerts.raise({ message: "first" });
    await failed();
    await alerts.raise({ message: "second" });
    await alerts.pass(waitMs - MINUTE);
    expect((await alerts.test(channel)).error).toContain("left alone");
    expect(standIn.requests).toHaveLength(1);
    await alerts.drain(3 * MINUTE);
    expect(
      standIn.taken
        .join()
        .match(/first|second/g)
        ?.sort(),
    ).toEqual(["first", "second"]);
  },
);

test("a message that a service will never take blocks no other", async () => {
  const slack = await httpStandIn("slack", alerts.nowMs);
  slack.intercept = (response, body) => body.includes("banned") && response.writeHead(400).end("invalid_blocks");
  await alerts.add(slack.target);
  await alerts.raise({ message: "banned" }, { message: "second" }, { message: "third" });
  await expect.poll(async () => (await alerts.pass(5000), (await alerts.channels())[0]!.pending), SOON).toBe(1);
  expect(
    slack.taken
      .join()
      .match(/second|third/g)
      ?.sort(),
  ).toEqual(["second", "third"]);
});

test("channels that hang hold up no decision, no other channel and no shutdown", async () => {
  const [hanging, working] = [await httpStandIn("webhook"), await httpStandIn("webhook")];
  hanging.intercept = () => true;
  const sockets: Socket[] = [];
  const silent = createServer((socket) => sockets.push(socket.resume())).listen(0, "127.0.0.1");
  onTestFinished(() => void silent.close());
  await once(silent, "listening");
  const { port } = silent.address() as AddressInfo;
  await alerts.add({ kind: "email", host: "127.0.0.1", port, from: "a@example.com", to: "b@example.com" });
  for (const { target } of [hanging, working]) await alerts.add(target);

  await alerts.raise({ message: "first" });
  await expect.poll(() => [hanging.requests.length, sockets.length], SOON).toEqual([1, 1]);
  expect((await (await server.task("clerk")).ask("fetch")).verdict).toBe("allow");
  await alerts.raise({ message: "second" });
  await arrivals(working, 2);
  // Neither send has ended, so nothing above can have waited for one.
  expect((await alerts.channels()).slice(0, 2)).toMatchObject(Array(2).fill({ health: "untested", pending: 2 }));
  await server.restart();
  await expect.poll(() => sockets[0]!.destroyed, SOON).toBe(true);
  const stopped = { pending: 2, lastError: { message: expect.stringContaining("stopped") } };
  expect((await alerts.channels()).slice(0, 2)).toMatchObject([stopped, stopped]);
});

test("an alert whose send died with its process is sent again, under the same id", async () => {
  const hook = await httpStandIn("webhook");
  hook.intercept = (response) => response.destroy();
  await alerts.add(hook.target);
  await alerts.raise({ message: "survives" });
  await failed();
  await server.stop();
  hook.intercept = () => true;
  const before = hook.requests.length;
  const doomed = await new ServerProcess(server.env).start();
  await expect
    .poll(() => hook.requests.length, SOON)
    .toBe(before + 1)
    .finally(() => doomed.stop("SIGKILL"));
  hook.intercept = undefined;
  await server.start();
  await alerts.jump(30_000);
  await arrivals(hook, 1);
  expect(new Set(hook.requests.map(({ id }) => id)).size).toBe(1);
});

test("the daily digest counts warnings, failed calls and rate refusals, each once, and is left out on a quiet day", async () => {
  await secondNode();
  const [hook, wecom, without] = [
    await httpStandIn("webhook"),
    await httpStandIn("wecom"),
    await httpStandIn("webhook"),
  ];
  const digest = { hour: (new Date(alerts.nowMs()).getUTCHours() + 12) % 24 };
  for (const { target } of [hook, wecom]) await alerts.add(target, { digest });
  await alerts.add(without.target);
  const task = await server.task("clerk", {});
  const [failing, late] = [await task.ask("fetch", { n: 1 }), await task.ask("fetch", { n: 2 })];
  await task.report(failing.id, { error: "not found" });
  await task.run("fetch", { n: 3 });
  const refused = await task.ask("fetch", { n: 4 });
  await server.sql(`UPDATE "Call" SET state = 'denied', reason = 'rate_limited' WHERE id = $1`, [refused.id]);
  await alerts.raise(
    { level: "INFO" },
    ...Array(2500).fill({ level: "WARN", kind: "context_refused", agent: "clerk" }),
  );

  await alerts.pass(DAY * 0.6);
  await Promise.all([arrivals(hook, 1), arrivals(wecom, 1)]);
  const once = { total: 1, groups: [{ agent: "clerk", what: "fetch", count: 1 }] };
  expect(eventsOf(hook)[0]).toMatchObject({
    type: "alert.digest",
    data: { warnings: { total: 2500, groups: [{ count: 2500 }] }, failedCalls: once, rateRefusals: once },
  });
  expect(wecom.taken[0]).toContain("Failed calls: 1\n- 1 × fetch (clerk)");

  await task.report(late.id, { error: "timed out" });
  await alerts.pass(DAY);
  await arrivals(hook, 2);
  expect(eventsOf(hook)[1]).toMatchObject({
    data: { warnings: { total: 0 }, failedCalls: once, rateRefusals: { total: 0 } },
  });
  await alerts.pass(DAY);
  await expect.poll(() => server.sql('SELECT FROM "AlertChannel" WHERE "digestAt" < haltline_now()'), SOON).toEqual([]);
  await alerts.drain(1000);
  expect([hook.taken.length, without.taken.length]).toEqual([2, 0]);
});
