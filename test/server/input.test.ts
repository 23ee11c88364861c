import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { LIMITS } from "@/lib/contracts/limits";
import type { TaskApi } from "../support/api";
import { useServer } from "../support/server";
import { tally, times } from "../support/tally";

const server = useServer(`
tools:
  write: { tier: low }
  refund: { tier: high }
  'odd "name" \\ {工具}': { tier: low }
agents:
  clerk: { tools: [write, refund, 'odd "name" \\ {工具}'] }
`);
let task: TaskApi;
beforeAll(async () => void (task = await server.task("clerk")));
const askRaw = (args: string, tool = "write") => task.send("POST", "/v1/calls", `{"tool":"${tool}","args":${args}}`);
const nested = (levels: number) => `${'{"a":'.repeat(levels)}1${"}".repeat(levels)}`;
const read = (id: string) => server.admin.get(`/v1/calls/${id}`);

test.each([
  String.raw`{"nul":"a\u0000b","lone":"\ud800","k\u0000":"‮عربى 中文 😀"}`,
  '{"__proto__":{"admin":true},"constructor":{"prototype":1},"toJSON":"x"}',
  '{"z":1,"a":[null,true,0.1,1e+21,-9007199254740991]}',
  nested(LIMITS.nesting - 1),
])("the reviewer sees exactly %.60s", async (args) => {
  const { body } = await askRaw(args, "refund");
  const { items } = await server.admin.get("/v1/approvals");
  expect(JSON.stringify(items.find(({ id }: { id: string }) => id === body.id).args)).toBe(args);
});

test("arguments that differ in any way have different hashes", async () => {
  const variants = [
    "{}",
    '{"__proto__":1}',
    '{"__proto__":2}',
    '{"a":"\\ud800"}',
    '{"a":"\\ud801"}',
    '{"a":"\\ufffd"}',
    '{"a":1}',
    '{"a":"1"}',
    '{"a":null}',
    '{"a":[]}',
    '{"a":{}}',
  ];
  const hashes = await Promise.all(variants.map(async (args) => (await askRaw(args)).body.argsHash));
  expect(new Set(hashes).size).toBe(variants.length);
});

test("any JSON comes back whole, as arguments, result and goal", async () => {
  const json = fc.jsonValue({
    stringUnit: fc.integer({ min: 0, max: 0xffff }).map((unit) => String.fromCharCode(unit)),
  });
  await Promise.all(
    fc.sample(json, { seed: 1, numRuns: 60 }).map(async (value) => {
      const goal = `${value}`.slice(0, 400) || "-";
      const { id } = await (await server.task("clerk", { goal })).run("write", { value }, value);
      const call = await read(id);
      expect(JSON.stringify([call.args, call.result, call.goal])).toBe(JSON.stringify([{ value }, value, goal]));
    }),
  );
});

test("names with quotes, braces and other scripts stay text", async () => {
  const name = 'odd "name" \\ {工具}';
  const own = await server.task("clerk", { tools: [name], conversation: "'; --\\", user: name });
  await server.restart();
  expect((await own.ask(name, {}, { callId: name })).verdict).toBe("allow");
  expect((await server.task("clerk", { conversation: "'; --\\" })).id).toBe(own.id);
});

test.each([
  ['{"id":9007199254740993}', 400, 'The number 9007199254740993, at "id", cannot be carried exactly'],
  ['{"n":[1e400]}', 400, "1e400"],
  ['{"n":0.10000000000000000001}', 400, "cannot be carried exactly"],
  ['{"to":"a","t\\u006f":"b"}', 400, "twice"],
  ['{"a":', 400, "not JSON"],
  ["[]", 400, "args: must be a JSON object"],
  ['{},"callid":"x"', 400, "callid: is not a known field"],
  [nested(LIMITS.nesting), 400, "deeper than 128"],
  ["[".repeat(1_000_000), 400, "deeper than 128"],
  [`{"a":"${"x".repeat(LIMITS.askBytes)}"}`, 413, "limit of 4 MiB"],
])("%.40s is refused with a problem document", async (args, status, detail) => {
  const answer = await askRaw(args);
  expect(answer.headers.get("content-type")).toContain("application/problem+json");
  expect(answer.body).toMatchObject({ status, detail: expect.stringContaining(detail) });
});

test("bytes that are not UTF-8, bad queries and bad ids are refused", async () => {
  const statuses = await Promise.all([
    task.send("POST", "/v1/calls", Buffer.from('{"tool":"write","args":{"a":"\xff"}}', "latin1")),
    task.send("POST", "/v1/calls", { tool: "a\u0000", args: {} }),
    server.admin.send("GET", "/v1/calls?limit=1001"),
    server.admin.send("GET", "/v1/calls?cursor=%00"),
    server.admin.send("GET", "/v1/calls/%E0%A4%A"),
    server.admin.send("GET", "/v1/calls/nothing"),
    server.admin.send("POST", "/v1/agents/%00/keys"),
    server.admin.send("GET", "/v1/nothing"),
  ]);
  expect(statuses.map(({ body }) => body.status)).toEqual([400, 400, 400, 400, 400, 404, 404, 404]);
});

test("a result keeps a number that a double cannot, as text", async () => {
  const { id } = await task.ask("write");
  await task.report(id, '{"result":{"id":1234567890123456789,"n":1.5}}');
  expect((await read(id)).result).toEqual({ id: "1234567890123456789", n: 1.5 });
});

test("large arguments and results are kept whole, and lists stay small", async () => {
  const own = await server.task("clerk");
  const [text, result] = ["é".repeat(1_900_000), "0123456789".repeat(3_000_000)];
  await times(2, (n) => own.ask("write", { text, n }));
  const { id } = await own.run("write", { text }, result);
  const call = await read(id);
  expect([call.args.text === text, call.result === result]).toEqual([true, true]);
  const page = await server.admin.get(`/v1/calls?task=${own.id}`);
  expect([page.items.length, page.items[0].result, page.items[0].omittedBytes > 3e7]).toEqual([2, undefined, true]);
  expect((await server.admin.get(`/v1/calls?task=${own.id}&cursor=${page.nextCursor}`)).items).toHaveLength(1);
});

test("secrets are masked in bodies that are large enough to be packed aside, and a held call still runs", async () => {
  const [own, reviewer] = [await server.task("clerk"), await server.person()];
  const [password, filler] = [["Tr0ub4dor", "and", "3horses"].join("-"), "x ".repeat(600_000)];
  const call = await own.ask("refund", { password, filler });
  await reviewer.approve(call);
  expect((await own.claim(call.id)).verdict).toBe("allow");
  await own.report(call.id, { result: `${filler} it is now ${password}` });
  const stored = await read(call.id);
  expect([
    stored.args.filler === filler,
    stored.result.startsWith(filler),
    JSON.stringify(stored).includes(password),
  ]).toEqual([true, true, false]);
});

test("a call that the database refuses fails no other in its batch", async () => {
  await server.sql(`ALTER TABLE "Call" ADD CONSTRAINT poison CHECK (tool <> 'poison')`);
  const answers = await times(40, (n) => askRaw(`{"n":${n}}`, n % 10 ? "write" : "poison"));
  expect(answers.map(({ status }) => status)).toEqual(answers.map((_, n) => (n % 10 ? 200 : 503)));
  expect(tally(answers.filter(({ status }) => status === 200).map(({ body }) => body))).toEqual({ allow: 36 });
});
