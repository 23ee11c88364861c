import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";

const CLI = join(import.meta.dirname, "../../dist/haltline.js");

/** A Haltline server of the example's own. It gets none of your environment, so it cannot touch your database. */
export async function startHaltline(folder) {
  const token = randomBytes(32).toString("hex");
  const child = spawn(process.execPath, [CLI, "serve", "--port", "0", "--data", folder], {
    env: { HALTLINE_ADMIN_TOKEN: token, HALTLINE_LOG_LEVEL: "error" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(child, "close");
  process.once("exit", () => child.kill());

  let setupLink;
  for await (const line of createInterface(child.stdout))
    if ((setupLink = /^http\S+\/setup#\S+$/.exec(line)?.[0])) break;
  if (!setupLink) throw new Error("Haltline did not start.");
  child.stdout.resume();
  const url = new URL(setupLink).origin;

  async function admin(method, path, body, type = "application/json") {
    const headers = { authorization: `Bearer ${token}`, "content-type": type };
    const response = await fetch(url + path, { method, headers, body });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return response.json();
  }

  return {
    setupLink,
    stop: () => (child.kill(), closed),

    /** Applies the policy, sends alerts to the webhook, and gives each agent its own key. */
    async prepare(webhook) {
      await admin("PUT", "/v1/policy", await readFile(join(import.meta.dirname, "policy.yaml")), "application/yaml");
      const target = { kind: "webhook", url: webhook.url, secret: webhook.secret };
      await admin("POST", "/v1/alert-channels", JSON.stringify({ name: "On call", target }));
      const keys = {};
      for (const name of ["planner", "executor", "auditor"])
        keys[name] = (await admin("POST", `/v1/agents/${name}/keys`, "{}")).key;
      return (name) => ({ HALTLINE_URL: url, HALTLINE_KEY: keys[name] });
    },
  };
}
