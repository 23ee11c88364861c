import { expect, test } from "vitest";
import { Client, PASSWORD } from "../support/api";
import { newDatabase } from "../support/server";
import { newShell } from "./setup";

test("serve prints its one-time link, lets a locked-out admin back in, and closes on either signal", async () => {
  const shell = newShell(await newDatabase());
  const first = shell.start(["serve", "--port", "0"]);
  const setup = new URL(await first.printed(/http:\S+\/setup#\S+/));
  expect(setup.hostname).toBe("127.0.0.1");
  const api = new Client(setup.origin).as();
  const email = "admin@example.com";
  await api.post("/v1/setup", { token: setup.hash.slice(1), email, password: "soon forgotten" });

  const recovery = new URL((await shell.run(["recover", email, "--url", setup.origin])).stdout);
  expect(recovery.origin + recovery.pathname).toBe(`${setup.origin}/recover`);
  await api.post("/v1/recover", { token: recovery.hash.slice(1), password: PASSWORD });
  expect(await api.post("/v1/tokens", { email, password: PASSWORD })).toHaveProperty("token");

  // The folder's lock stops it on the embedded database, and the busy port on a server.
  const rival = await shell.run(["serve", "--port", setup.port]);
  expect(rival).toMatchObject({ status: 2, stderr: expect.stringMatching(/^[^\n]*another[^\n]*\n$/i) });

  first.child.kill("SIGINT");
  const { status, stderr } = await first.ended;
  const logged = stderr
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).event);
  expect([status, logged]).toEqual([0, ["person.added", "person.recovered", "person.signedIn"]]);

  const second = shell.start(["serve", "--port", "0"]);
  await second.printed(/running at/);
  second.child.kill("SIGTERM");
  expect(await second.ended).toMatchObject({ status: 0, stdout: expect.not.stringContaining("/setup#") });
});
