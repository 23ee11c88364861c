import { expect } from "vitest";
import { Verifier, type Witnesses } from "@/lib/audit/verify";
import { jsonOf } from "@/lib/server/bodies";
import { ADMIN_TOKEN } from "../support/api";
import type { TestServer } from "../support/server";

export const POLICY = `
tools:
  look: { tier: low, effect: read, vouches: [email] }
  note: { tier: low }
  refund: { tier: high }
  close: { tier: critical }
  mail: { tier: medium, effect: send, targets: [to] }
  update_password: { tier: medium, targets: [password] }
  run: { tier: low, args: { command: { kind: shell, allow: [ls] } } }
  fetch: { tier: low, effect: read, args: { url: { kind: url, hosts: [example.com], otherwise: hold } } }
  verify:
    tier: low
    secrets: { args: [person.ssn, hint], result: [ticket] }
    args: { hint: { kind: url, hosts: [example.com] } }
agents:
  clerk:
    tools: [look, note, refund, close, mail, update_password, run, fetch, verify]
    delegatesTo: [helper]
    sendsTo: [helper]
    context: { read: [notes], write: [notes] }
  helper: { tools: [look] }
rules:
  - { name: known-ssn, tools: [verify], when: 'args.person.ssn == "000-00-0000"', then: deny }
  - { name: own-key, tools: [note], when: 'has(args.key) && args.key != attributes.api_key', then: deny }
`;

function readable(value: unknown): unknown {
  if (!(value instanceof Buffer)) return value;
  try {
    return value.toString() + jsonOf(value);
  } catch {
    return value.toString();
  }
}

export async function tablesOf(server: TestServer): Promise<string[]> {
  const rows = await server.sql(
    "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename NOT LIKE '\\_%' ORDER BY 1",
  );
  return rows.map(({ tablename }) => tablename);
}

/** Every row of every table as a line, with its bodies inflated. */
export async function dump(server: TestServer): Promise<string[]> {
  const lines = [];
  for (const table of await tablesOf(server))
    for (const row of await server.sql(`SELECT * FROM "${table}"`))
      lines.push(`${table} ${JSON.stringify(Object.values(row).map(readable))}`);
  return lines;
}

export const linesWith = (lines: string[], text: string) =>
  lines.filter((line) => line.toLowerCase().includes(text.toLowerCase())).map((line) => line.slice(0, 300));

export async function take(server: { url: string }, what: string, body = {}): Promise<string> {
  const init = { method: "POST", headers: { authorization: `Bearer ${ADMIN_TOKEN}` }, body: JSON.stringify(body) };
  const response = await fetch(`${server.url}/v1/audit/${what}`, init);
  if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
  return response.text();
}

export const lastLine = (text: string) => JSON.parse(text.trimEnd().split("\n").at(-1)!);
export const checkAll = async (server: { url: string }) => lastLine(await take(server, "check")).result;
export const INTACT = { checkpoint: { signature: expect.any(String) }, discrepancies: [] };

export function verify(text: string, witnesses?: Witnesses) {
  const verifier = new Verifier(witnesses);
  for (const line of text.split("\n")) verifier.add(line);
  return verifier.end();
}

/** Puts the text into every kind of body that a task tree can have, and leaves one call held. */
export async function spread(server: TestServer, text: string, options: object = {}) {
  const task = await server.task("clerk", { goal: `Goal: ${text}`, attributes: { text }, ...options });
  await server.as(await server.key("clerk")).post(`/v1/tasks/${task.id}/messages`, { text });
  const ran = await task.run("look", { text }, { text, padding: "x ".repeat(5000) });
  await task.report((await task.ask("look", { again: text })).id, { error: { message: text }, effects: [text] });
  const denied = await task.ask("run", { command: `echo ${text}` });
  await task.send("POST", `/v1/calls/${denied.id}/result`, { result: text });
  await task.post("/v1/turns", { input: text, output: text });
  for (const value of [text, { text }]) await task.send("PUT", "/v1/context/notes/one", { value });
  await task.get("/v1/context/notes/one");
  const helper = await server.subTask(task, "helper", { goal: text });
  await task.post("/v1/messages", { to: "helper", body: text });
  await helper.get("/v1/messages");
  await helper.post(`/v1/tasks/${helper.id}/end`, { error: text });
  const { traceId } = await server.admin.get(`/v1/tasks/${task.id}`);
  const attributes = [{ key: "input.value", value: { stringValue: text } }];
  const span = {
    traceId,
    spanId: "00000000000000a1",
    name: text,
    startTimeUnixNano: "1",
    endTimeUnixNano: "2",
    attributes,
  };
  await server
    .as(await server.key("clerk"))
    .post("/v1/traces", { resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] });
  return { task, traceId, ran, denied, held: await task.ask("refund", { text }) };
}
