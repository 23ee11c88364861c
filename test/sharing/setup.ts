import type { TaskApi } from "../support/api";
import type { TestServer } from "../support/server";

export const POLICY = `
tools:
  send_email: { tier: medium, effect: send, targets: [to] }
agents:
  planner:
    delegatesTo: [executor, auditor]
    sendsTo: [executor]
    context: { read: [plan, settings, log, scratch, results], write: [plan, settings, log, scratch, results] }
  executor:
    tools: [send_email]
    sendsTo: [planner]
    context: { read: [plan, settings, scratch], write: [settings, log, scratch, results] }
  auditor:
    sendsTo: [executor]
    context: { read: [log] }
context:
  settings: { initial: { interval: 2, pages: 10 }, personOnly: [interval, proxy] }
  log: { appendOnly: true }
  scratch: { anyWriter: true }
`;

export async function team(server: TestServer) {
  const planner = await server.task("planner", { goal: "Fetch the pages and tell ops@example.com" });
  return {
    planner,
    executor: await server.subTask(planner, "executor"),
    auditor: await server.subTask(planner, "auditor"),
  };
}

export const put = (task: TaskApi, path: string, value: unknown, headers?: Record<string, string>) =>
  task.send("PUT", `/v1/context/${path}`, { value }, headers);

export const readings = async (server: TestServer, rootId: string) =>
  (await server.sql(`SELECT id FROM "Message" WHERE "rootId" = $1 AND kind = 'read'`, [rootId])).length;

/** Makes the server drop all that it has in memory, as a restart would, in a fraction of the time. */
export const forget = (server: TestServer) => server.admin.putPolicy(`${POLICY}# ${crypto.randomUUID()}\n`);
