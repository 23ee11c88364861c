import { expect, test } from "vitest";
import { checkWith, faultsOf, faultsOfCheck, toolWith } from "@/test/checks/judge";

const failing = async (path: string, args: object) =>
  (await toolWith({ args: { [path]: { oneOf: ["ok"] } } }))(args as never).map(({ argument }) => argument);

test.each([
  ["a.b", { a: { b: "no" } }, ["a.b"]],
  ["a.b", { a: [{ b: "ok" }, { b: ["ok", ["no"]] }] }, ["a[1].b[1][0]"]],
  ["a[].b", { a: [{ b: "no" }] }, ["a[0].b"]],
  ["a[*].b", { a: { b: "no" } }, ["a.b"]],
  ["a.*.b", { a: [{ b: "no" }] }, ["a[0].b"]],
  ["a.*", { a: { x: "ok", y: "no" } }, ["a.y"]],
  ["a.b", { "a.b": "no" }, ["a.b"]],
  ["a.b", { a: '{"b": "no"}' }, ["a"]],
  ["url", { url: "ok", URL: "no" }, ["URL"]],
  ["a", { a: { b: "ok" } }, ["a"]],
  ["a.b", { a: null, b: "no" }, []],
  ["constructor", {}, []],
  ["a.__proto__", JSON.parse('{"a": {"__proto__": "no"}}'), ["a.__proto__"]],
])("the path %s in %j fails at %j", async (path, args, at) => expect(await failing(path, args)).toEqual(at));

test("oneOf and ranges mind the type", async () => {
  const listed = await checkWith({ oneOf: ["GET", 1, true] });
  expect(["GET", 1, true, "get", "1", "true", false].map((value) => !listed(value))).toEqual([
    true,
    true,
    true,
    false,
    false,
    false,
    false,
  ]);
  const ranged = await checkWith({ min: 0, max: 10, integer: true });
  expect([0, 10, -1, 11, 1.5, "5", true].map((value) => !ranged(value))).toEqual([
    true,
    true,
    false,
    false,
    false,
    false,
    false,
  ]);
});

test("a required argument may not be absent, null or an empty list", async () => {
  const check = await toolWith({ args: { to: { required: true } } });
  expect([{}, { to: null }, { to: [] }, { to: 0 }].map((args) => check(args as never).length)).toEqual([1, 1, 1, 0]);
});

test.each([
  [{ kind: "shell", allow: ["hidden"] }, "rm x"],
  [{ kind: "sql", dialect: "sqlite", functions: ["hidden"] }, "SELECT purge()"],
  [{ kind: "path", within: ["/hidden"] }, "/etc"],
  [{ kind: "path", within: ["/"], except: ["{hidden,etc}"] }, "/etc"],
  [{ kind: "url", hosts: ["hidden.test"] }, "https://other.test"],
  [{ kind: "email", domains: ["hidden.test"] }, "x@other.test"],
  [{ oneOf: ["hidden"] }, "other"],
])("only people see the list of %j", async (check, value) => {
  const [objection] = (await toolWith({ args: { a: { ...check, otherwise: "hold" } } }))({ a: value });
  expect(objection).toMatchObject({
    verdict: "hold",
    code: "argument",
    rule: "tools.tool.args.a",
    argument: "a",
    value,
  });
  expect(objection?.message).toContain("hidden");
  expect(objection?.agentMessage).not.toContain("hidden");
});

test("objections are few and short, however large the call", async () => {
  const check = await toolWith({ args: { "*": { kind: "url", hosts: [] } } });
  const objections = check({ ["k".repeat(5000)]: Array(100).fill("a".repeat(5000)) });
  expect(objections).toHaveLength(5);
  expect(JSON.stringify(objections).length).toBeLessThan(10_000);
  expect(check({ a: Array(10_001).fill("") })).toMatchObject([{ message: expect.stringContaining("too large") }]);
});

test.each([
  [{ kind: "shel", allow: [] }, /kind.*"shel"/],
  [{ kind: "url", hosts: [], host: [] }, /value\.host:/],
  [{ oneof: [1] }, /did you mean "oneOf"/],
  [{ kind: "sql", dialect: "oracle" }, /dialect.*postgres/],
  [{ min: 2, max: 1 }, /above max/],
  [{}, /checks nothing/],
])("%j is a fault that says what is wrong", async (check, message) => {
  expect(await faultsOfCheck(check)).toEqual([expect.stringMatching(message)]);
});

test("a key that is no path is a fault", async () => {
  expect(await faultsOf({ tools: { a: { tier: "low", args: { "b[0]": { min: 1 } } } } })).toEqual([
    expect.stringContaining("not an argument path"),
  ]);
});

test("a check on an argument that the schema lacks is a fault", async () => {
  const tool = { tier: "low", schema: { properties: { amount: {} } }, args: { amout: { max: 1 } } };
  expect(await faultsOf({ tools: { tool } })).toEqual([expect.stringContaining('did you mean "amount"')]);
});
