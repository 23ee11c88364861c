import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { newShell } from "../cli/setup";
import { auditEntries } from "../support/audit";
import { newDatabase, onPostgres, TestServer } from "../support/server";
import { POLICY, verify } from "./setup";

test("entries reach a file and a webhook once, across nodes, outages and restarts, and stop at a broken chain", async () => {
  const hook = { text: "", refused: 0, isDown: true };
  const token = "a-token-for-the-webhook";
  const receiver = createServer(async (request, response) => {
    const body = await readAll(request);
    if (hook.isDown || request.headers.authorization !== `Bearer ${token}`)
      [response.statusCode, hook.refused] = [503, hook.refused + 1];
    else hook.text += body;
    response.end();
  }).listen(0, "127.0.0.1");
  await once(receiver, "listening");
  const file = join(newShell().folder, "audit.jsonl");
  const server = await new TestServer().start({
    ...(await newDatabase()),
    HALTLINE_AUDIT_FILE: file,
    HALTLINE_AUDIT_WEBHOOK: `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/in`,
    HALTLINE_AUDIT_WEBHOOK_TOKEN: token,
  });
  const second = onPostgres ? await server.secondNode() : undefined;
  onTestFinished(async () => void (await Promise.all([server.stop(), second?.stop()]), receiver.close()));
  const soon = <Value>(read: () => Value) => expect.poll(read, { timeout: 20_000 });
  const state = () => server.admin.get("/v1/audit");
  const caughtUp = async () => {
    const whole = { entries: (await auditEntries(server)).length, broken: undefined };
    const witnesses = { publicKey: (await state()).publicKey };
    await soon(() => [verify(hook.text, witnesses), verify(readFileSync(file, "utf8"), witnesses)]).toMatchObject([
      whole,
      whole,
    ]);
  };

  await server.admin.putPolicy(POLICY);
  const task = await server.task("clerk");
  const work = () =>
    Promise.all(Array.from({ length: 30 }, (_, n) => (n % 2 && second ? second.adopt(task) : task).run("look", { n })));
  await work();
  await soon(async () => (await state()).webhook).toMatchObject({ upTo: 0, fault: "The webhook answered 503." });
  hook.isDown = false;
  await server.advance(5000);
  await caughtUp();

  await server.stop();
  appendFileSync(file, '{"v":1,"n":99,"at":"20');
  await server.start();
  await work();
  await caughtUp();

  const sent = hook.text;
  await server.sql(
    `WITH head AS (UPDATE "Chain" SET length = length + 1, hash = 'x' RETURNING length) INSERT INTO "AuditBatch" SELECT 1, length, 'invented' FROM head`,
  );
  const stopped = { fault: expect.stringContaining("no longer continues") };
  await soon(state).toMatchObject({ file: stopped, webhook: stopped });
  expect((await server.admin.get("/v1/alerts")).items[0]).toMatchObject({ kind: "audit_broken", level: "CRITICAL" });
  expect(hook.text).toBe(sent);
});
