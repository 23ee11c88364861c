import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { z } from "zod";
import type { Json } from "@/lib/contracts/common";
import { faultsOf, toolWith } from "@/test/checks/judge";

const of = (value: object, rest = {}) => ({ schema: { type: "object", properties: { value }, ...rest } });
const faultsOfSchema = (fields: object) => faultsOf({ tools: { tool: { tier: "low", ...fields } } });

test("names the argument that does not fit, and lists values for people only", async () => {
  const check = await toolWith(
    of(
      { items: { properties: { state: { enum: ["open", "closed"] } } } },
      { required: ["value"], additionalProperties: false },
    ),
  );
  expect(check({ value: [{ state: "open" }] })).toEqual([]);
  expect(check({})).toMatchObject([
    { code: "argument", rule: "tools.tool.schema", argument: "value", verdict: "deny" },
  ]);
  expect(check(JSON.parse('{"value": [], "__proto__": 1}'))).toMatchObject([{ argument: "__proto__" }]);
  const [objection] = check({ value: [{}, { state: "gone" }] });
  expect(objection).toMatchObject({
    argument: "value[1].state",
    value: "gone",
    message: expect.stringContaining("closed"),
  });
  expect(objection?.agentMessage).not.toContain("closed");
});

test.each([
  ["http://json-schema.org/draft-07/schema#", { items: [{ type: "string" }] }],
  ["https://json-schema.org/draft/2019-09/schema", { items: [{ type: "string" }] }],
  ["https://json-schema.org/draft/2020-12/schema", { prefixItems: [{ type: "string" }] }],
  [undefined, { prefixItems: [{ type: "string" }] }],
  [undefined, { items: [{ type: "string" }] }],
])("reads the draft %s", async ($schema, tuple) => {
  const check = await toolWith(of(tuple, { $schema }));
  expect([check({ value: ["a", 1] }).length, check({ value: [1] }).length]).toEqual([0, 1]);
});

test("takes what zod writes", async () => {
  const check = await toolWith({
    schema: z.toJSONSchema(
      z.object({ to: z.email(), id: z.uuid(), at: z.iso.datetime(), price: z.number().multipleOf(0.01) }),
    ),
  });
  const args = { to: "ana@example.com", id: crypto.randomUUID(), at: "2027-03-01T09:00:00Z", price: 19.99 };
  expect(check(args)).toEqual([]);
  for (const to of [".a@example.com", "a..b@example.com", "a"]) expect(check({ ...args, to })).toHaveLength(1);
});

test("an inherited key does not count as given", async () => {
  expect((await toolWith({ schema: { required: ["constructor"] } }))({})).toHaveLength(1);
});

test("patterns, unique items and recursive alternatives cannot stall", async () => {
  expect((await toolWith(of({ pattern: "^(a+)+$" })))({ value: `${"a".repeat(50_000)}!` })).toHaveLength(1);

  const unique = await toolWith(of({ uniqueItems: true }));
  const items = Array.from({ length: 50_000 }, (_, id) => ({ id, a: 1 }));
  expect([unique({ value: items }).length, unique({ value: [...items, { a: 1, id: 7 }] }).length]).toEqual([0, 1]);

  const branch = { type: "array", items: { $ref: "#/$defs/tree" } };
  const recursive = await toolWith(
    of({ $ref: "#/$defs/tree" }, { $defs: { tree: { anyOf: [branch, { ...branch, minItems: 1 }] } } }),
  );
  const nested = (leaf: Json, length: number) => Array.from({ length }).reduce<Json>((inner) => [inner], leaf);
  expect(recursive({ value: nested(1, 100) })[0]?.message).toMatch("too large");
  expect(recursive({ value: nested([], 10) })).toEqual([]);
});

test.each([
  [{ type: "text" }, /value\.type/],
  [{ maxLenght: 3 }, /did you mean "maxLength"/],
  [{ pattern: "(a)\\1" }, /value\.pattern.*linear time/],
  [{ $ref: "https://other.test/schema" }, /can't resolve/],
  [{ $async: true }, /not supported/],
])("%j is a fault in the policy", async (value, message) => {
  expect(await faultsOfSchema(of(value))).toEqual([expect.stringMatching(message)]);
});

const MCP_TOOLS = new URL("../../../../shared/data/mcp/github-tools.json", import.meta.url);

test.skipIf(!existsSync(MCP_TOOLS))("the schemas of a real MCP server compile and run (needs ../shared)", async () => {
  const { tools } = JSON.parse(readFileSync(MCP_TOOLS, "utf8"));
  expect(tools.length).toBeGreaterThan(100);
  for (const { name, inputSchema } of tools) {
    const objections = (await toolWith({ schema: inputSchema }))({});
    expect(
      objections.map(({ argument }) => argument),
      name,
    ).toEqual(inputSchema.required?.slice(0, 1) ?? []);
  }
});
