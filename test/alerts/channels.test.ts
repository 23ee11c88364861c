import { describe, expect, onTestFinished, test, vi } from "vitest";
import { auditEntries } from "../support/audit";
import { onPostgres } from "../support/server";
import { SOON, useAlerts } from "./setup";
import { eventsOf, httpStandIn, smtpStandIn } from "./stand-ins";

const alerts = useAlerts();
const { server } = alerts;
const CHATS = ["slack", "wecom", "feishu", "dingtalk"] as const;
const chats = () => Promise.all(CHATS.map((kind) => httpStandIn(kind, alerts.nowMs)));

test("every kind of channel gets a CRITICAL alert at once, with an agent's text as text, and no other level", async () => {
  const [mail, hook, others] = [await smtpStandIn(), await httpStandIn("webhook"), await chats()];
  const all = [mail, hook, ...others];
  for (const { target } of all) await alerts.add(target);
  const message =
    '<!channel> <@all> <at user_id="all"></at> @all [pay](https://evil.example) **now**\r\nBcc: x@evil.example\r\n.\r\n完';
  await alerts.raise(
    { level: "INFO", message: "noted" },
    { level: "WARN", message: "hm" },
    { message, agent: "@here" },
  );
  await expect.poll(() => all.map(({ taken }) => taken.length), SOON).toEqual([1, 1, 1, 1, 1, 1]);

  for (const { taken } of [mail, ...others]) {
    expect(taken[0]).toMatch(/^Haltline CRITICAL: veto\n.*channel.*完\n?$/);
    expect(taken[0]).not.toMatch(/[<>@*]|:\/\/|evil\.example/);
  }
  expect(mail.mails[0]).toMatchObject({ subject: "Haltline CRITICAL: veto", to: [{ address: "oncall@example.com" }] });
  expect([mail.mails[0]!.html, mail.mails[0]!.bcc]).toEqual([undefined, undefined]);
  const [listed, ...lower] = (await server.admin.get("/v1/alerts")).items;
  expect(eventsOf(hook)).toEqual([{ type: "alert.raised", timestamp: listed.createdAt, data: { ...listed, message } }]);
  expect(lower).toMatchObject([{ level: "WARN" }, { level: "INFO" }]);
  expect((await server.admin.get("/v1/alerts?level=INFO&limit=1")).items).toMatchObject([{ message: "noted" }]);
  await expect.poll(alerts.channels, SOON).toMatchObject(all.map(() => ({ health: "working", pending: 0 })));
});

test("a storm of long alerts passes no service's size or rate limit, on two nodes, and each arrives once", async () => {
  if (onPostgres) {
    const node = await server.secondNode();
    onTestFinished(() => node.stop());
  }
  const all = await chats();
  for (const { target } of all) await alerts.add(target);
  // Too long for two to share a WeCom message, and more than it takes in a minute.
  const names = Array.from({ length: 23 }, (_, index) => `#${index}#`);
  await alerts.raise(...names.map((name) => ({ message: name + '界"\\'.repeat(2000) })));
  await alerts.drain(1600);
  for (const { taken, faults } of all) expect([faults, taken.join().match(/#\d+#/g)]).toEqual([[], names]);
  expect(all[1]!.taken).toHaveLength(23);
});

describe("a test says what is wrong", () => {
  test.each([
    ["feishu", "wrong-secret", "error 19021"],
    ["dingtalk", "SECwrong", "error 310000"],
    ["webhook", `whsec_${"A".repeat(32)}`, "401 (bad_signature)"],
  ] as const)("with a wrong %s secret", async (kind, secret, words) => {
    const { target } = await httpStandIn(kind);
    const channel = await alerts.add({ ...target, secret });
    expect(await alerts.test(channel)).toEqual({ delivered: false, error: expect.stringContaining(words) });
    expect(await alerts.channels()).toMatchObject([
      { health: "failing", lastError: { message: expect.stringContaining(words) } },
    ]);
    await server.admin.patch(`/v1/alert-channels/${channel.id}`, { target });
    await alerts.pass(3200);
    expect(await alerts.test(channel)).toEqual({ delivered: true });
  });

  test.each(CHATS)("when something other than %s answers 200", async (kind) => {
    const standIn = await httpStandIn(kind);
    standIn.intercept = (response) => response.end("<html>Please sign in</html>");
    expect((await alerts.test(await alerts.add(standIn.target))).error).toContain("Check the address");
  });

  test("about a redirect, which is not followed", async () => {
    const [standIn, elsewhere] = [await httpStandIn("webhook"), await httpStandIn("webhook")];
    standIn.intercept = (response) => response.writeHead(307, { location: elsewhere.target.url }).end();
    expect((await alerts.test(await alerts.add(standIn.target))).error).toContain("redirect");
    expect(elsewhere.requests).toEqual([]);
  });

  test.each([false, true])("and sends no password without trusted TLS (STARTTLS offered: %s)", async (startTls) => {
    const standIn = await smtpStandIn({ startTls });
    const { error } = await alerts.test(await alerts.add({ ...standIn.target, security: undefined }));
    expect([error, standIn.logins]).toEqual([expect.stringMatching(startTls ? /certificate/ : /STARTTLS/), []]);
  });
});

test("no secret is in an answer, the database or the log, even when the service quotes it", async () => {
  const logged = vi.spyOn(console, "error");
  onTestFinished(() => logged.mockRestore());
  const [ding, hook, mail] = [await httpStandIn("dingtalk"), await httpStandIn("webhook"), await smtpStandIn()];
  ding.intercept = (response, _, { url }) => response.end(JSON.stringify({ errcode: 1, errmsg: `No such ${url}` }));
  hook.intercept = (response, _, { url }) => response.writeHead(404).end(`Cannot POST ${url}`);
  const targets = [ding.target, hook.target, { ...mail.target, password: "not-the-password" }];
  const seen: unknown[] = [];
  for (const target of targets) {
    const channel = await alerts.add(target);
    seen.push(channel, await alerts.test(channel));
  }
  const rows = await server.sql(`SELECT c::text, encode(target, 'escape') FROM "AlertChannel" c`);
  const everything = JSON.stringify([
    seen,
    await alerts.channels(),
    rows,
    await auditEntries(server),
    logged.mock.calls,
  ]);
  expect(everything).toMatch(/No such .*\[hidden\].*Wrong password \[hidden\]/);
  const secrets = [ding, hook].flatMap(({ target }) => [target.url.slice(-36), (target as { secret: string }).secret]);
  for (const secret of [...secrets, "not-the-password"]) expect(everything).not.toContain(secret);
});

test("a channel that could not work, or would leak, is refused with the cause", async () => {
  const { target } = await httpStandIn("slack");
  const mail = { kind: "email", host: "smtp.example.com", from: "a@example.com", to: "b@example.com" };
  const { id } = await alerts.add({ ...target, url: ` ${target.url}\n` });
  const cases: [object, number, string][] = [
    [{ target }, 409, "already sends"],
    [{ target: { kind: "slack", url: "http://hooks.example.com/x" } }, 400, "https"],
    [{ target: { kind: "slack", url: "hooks.example.com/x" } }, 400, "https"],
    [{ target: { ...target, kind: "webhook", secret: "short" } }, 400, "whsec_"],
    [{ target: { ...mail, to: "b@example.com\r\nBcc: c@example.com" } }, 400, "one address"],
    [{ target: { ...mail, security: "none", user: "u", password: "p" } }, 400, "unencrypted"],
    [{ target: mail, digest: { hour: 9, timeZone: "Mars/Olympus" } }, 400, "time zone"],
  ];
  for (const [fields, status, words] of cases) {
    const { body } = await server.admin.send("POST", "/v1/alert-channels", { name: "x", ...fields });
    expect(body).toMatchObject({ status, detail: expect.stringContaining(words) });
  }
  await server.admin.patch(`/v1/alert-channels/${id}`, { name: "Renamed" });
  await server.admin.delete(`/v1/alert-channels/${id}`);
  expect((await auditEntries(server)).filter(({ channel }) => channel === id).map(({ type }) => type)).toEqual([
    "alert.channelAdded",
    "alert.channelChanged",
    "alert.channelRemoved",
  ]);
});
