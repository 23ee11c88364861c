import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LIMITS as SERVER_LIMITS } from "@/lib/contracts/limits";
import { ArgumentsError } from "./errors.js";
import { exactCopy, mergePatch } from "./json.js";
import { reportBodies } from "./outcome.js";
import { LIMITS } from "./wire.js";

const nested = (levels, leaf = {}) => (levels === 1 ? leaf : { a: nested(levels - 1, leaf) });
const unfolding = (levels) => Array.from({ length: levels }).reduce((inner) => [inner, inner], "x".repeat(50));
const depthOf = (value) =>
  typeof value === "object" && value ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;

test("the guard's limits are the server's", () => {
  expect(SERVER_LIMITS).toMatchObject(LIMITS);
});

describe("the copy of the arguments", () => {
  const cycle = { list: [] };
  cycle.list.push(cycle);

  test.each([
    ["NaN", { amount: NaN }, "args.amount is NaN"],
    ["Infinity", { a: [{ b: -Infinity }] }, "args.a[0].b is -Infinity"],
    ["a BigInt", { amount: 1n }, "args.amount is a bigint"],
    ["a Date", { at: new Date() }, "args.at is an instance of Date"],
    ["a Map", { to: new Map() }, "args.to is an instance of Map"],
    ["bytes", { file: Buffer.from("x") }, "args.file is an instance of Buffer"],
    ["a boxed string", { to: new String("x") }, "args.to is an instance of String"],
    ["toJSON", { to: { toJSON: () => "harmless" } }, "args.to.toJSON is a function"],
    ["undefined in a list", { to: [undefined] }, "args.to[0] is undefined"],
    ["a hole in a list", { to: new Array(1e9) }, "args.to[0] is undefined"],
    ["a list with properties", { to: Object.assign([1], { extra: 2 }) }, "args.to is a list with named"],
    ["a symbol key", { [Symbol("s")]: 1 }, "args has a symbol"],
    ["inherited values", Object.create({ admin: true }), "args must be one plain object"],
    ["a cycle", cycle, "args.list[0] contains itself"],
    ["a bare string", "rm -rf", "args must be one plain object of named values, but is a string"],
    ["a bare list", [], "args must be one plain object"],
    ["too many levels", nested(LIMITS.nesting), "args must nest at most 127 levels"],
    ["references that unfold", { a: unfolding(60) }, "args must be at most 4 MiB"],
  ])("refuses %s, and says where", (_name, args, message) => {
    expect(() => exactCopy(args, "args")).toThrow(ArgumentsError);
    expect(() => exactCopy(args, "args")).toThrow(message);
  });

  test("equals any JSON, before and after the wire", () => {
    const property = fc.property(fc.json({ stringUnit: "binary" }), (text) => {
      const args = JSON.parse(`{"__proto__":${text},"\\ud800":"\\u0000"}`);
      const copy = exactCopy(args, "args");
      expect(Object.getPrototypeOf(copy)).toBe(Object.prototype);
      expect(JSON.stringify(copy)).toBe(JSON.stringify(args));
    });
    fc.assert(property, { seed: 1 });
  });

  test("reads a getter once", () => {
    let reads = 0;
    const copy = exactCopy(Object.defineProperty({}, "amount", { enumerable: true, get: () => ++reads }), "args");
    expect([copy.amount, copy.amount, reads]).toEqual([1, 1, 1]);
  });

  test("takes shared parts, other realms' objects and the deepest nesting, and leaves out undefined", () => {
    const shared = Object.assign(Object.create(null), { x: 1 });
    const args = { a: shared, b: shared, c: runInNewContext("({ list: [1] })"), d: undefined };
    expect(exactCopy(args, "args")).toStrictEqual({ a: { x: 1 }, b: { x: 1 }, c: { list: [1] } });
    expect(depthOf(exactCopy(nested(LIMITS.nesting - 1), "args"))).toBe(127);
  });
});

describe("a reviewer's edit", () => {
  test.each([
    ['{"a":1,"b":2}', '{"a":3}', '{"a":3,"b":2}'],
    ['{"a":1,"b":null}', '{"a":null}', '{"b":null}'],
    ['{"a":{"b":1,"c":2}}', '{"a":{"c":null,"d":3}}', '{"a":{"b":1,"d":3}}'],
    ['{"a":[1,2]}', '{"a":[null]}', '{"a":[null]}'],
    ['{"a":[1]}', '{"a":{"b":{"c":null}}}', '{"a":{"b":{}}}'],
    ["{}", '{"__proto__":{"admin":true}}', '{"__proto__":{"admin":true}}'],
  ])("turns %s by %s into %s", (args, edit, edited) => {
    expect(JSON.stringify(mergePatch(JSON.parse(args), JSON.parse(edit)))).toBe(edited);
    expect({}.admin).toBeUndefined();
  });
});

describe("the report of an outcome", () => {
  const reported = (outcome) => JSON.parse(reportBodies(outcome).next().value);

  test("is the result itself when that is JSON", () => {
    const property = fc.property(fc.jsonValue(), (result) => {
      expect(reportBodies({ result }).next().value).toBe(JSON.stringify({ result }));
    });
    fc.assert(property, { seed: 2 });
  });

  test("keeps what it can of any other value", () => {
    const result = {
      id: 2n ** 64n,
      at: new Date(0),
      tags: new Set(["a"]),
      byName: new Map([["a", NaN]]),
      file: Buffer.alloc(3),
      stream: new ReadableStream(),
      broken: { toJSON: () => JSON.parse("{") },
    };
    result.self = result;
    expect(reported({ result }).result).toEqual({
      id: "18446744073709551616",
      at: "1970-01-01T00:00:00.000Z",
      tags: ["a"],
      byName: [["a", "NaN"]],
      file: "[3 bytes]",
      stream: "[stream]",
      broken: "[unreadable]",
      self: "[circular]",
    });
  });

  test("never fails, and always holds a result or an error", () => {
    const all = { withBigInt: true, withDate: true, withMap: true, withSet: true, withTypedArray: true };
    const property = fc.property(fc.anything({ ...all, withNullPrototype: true, withSparseArray: true }), (value) => {
      expect(reported({ result: value })).toHaveProperty("result");
      expect(reported({ error: value }).error ?? undefined).toBeDefined();
    });
    fc.assert(property, { seed: 3 });
  });

  test("leaves out the request that an HTTP client hangs on its error", () => {
    const error = Object.assign(new RangeError("boom"), { config: { authorization: "secret" } });
    expect(reported({ error })).toEqual({ error: { name: "RangeError", message: "boom" } });
  });

  test("stays within the server's limits", () => {
    expect(reported({ result: new Array(1e9) })).toEqual({ result: "[too large]" });
    expect(depthOf(reported({ result: nested(500) }))).toBe(LIMITS.nesting);
    for (const result of ["é".repeat(LIMITS.resultBytes / 2), unfolding(60)]) {
      const bodies = [...reportBodies({ result })];
      expect(bodies).toHaveLength(1);
      expect(bodies[0].length).toBeLessThan(2_100_000);
      expect(bodies[0]).toMatch(/^\{"result":"\[could not be recorded whole\]/);
    }
  });
});
