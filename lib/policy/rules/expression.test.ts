import { evaluate } from "@marcbachmann/cel-js";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { JsonObject } from "@/lib/contracts/common";
import { lines } from "@/test/checks/judge";
import { compileExpression } from "./expression";
import { Fault, MAX_STEPS } from "./values";

const names = { tool: new Set(["refund"]), agent: new Set(["support"]), totals: ["spent"] };
const ARGS = JSON.parse(`{
  "amount": 19.99, "n": 3, "text": "900", "big": "1000", "word": "all", "flag": "true", "none": null, "name": "Añ😀",
  "items": [{"price": 0.1}, {"price": 0.2, "gift": true}], "tags": ["a", "b"], "due": "2027-07-03T00:00:00+02:00",
  "odd": {"constructor": 1, "__proto__": {"admin": true}}}`);

function run(source: string, args: JsonObject = ARGS) {
  let mistake: string | undefined;
  const expression = compileExpression(source, names, (message) => (mistake = message), "bool");
  const nowMs = Date.parse("2027-07-02T22:30:00Z");
  const scope = { agent: "support", user: null, tool: "refund", args, attributes: { zone: "Asia/Kolkata" }, nowMs };
  try {
    return expression?.term.run({ ...scope, totals: [5], locals: [], stepsLeft: MAX_STEPS }) ?? { mistake };
  } catch (error) {
    if (error instanceof Fault) return { fault: error.message };
    throw error;
  }
}

test.each(lines`
  args.amount + 1 == 20.99 && args.amount * 3 == 59.97 && args.amount - 19.98 == 0.01 && -args.n < 0
  args.n == 3 && args.n == 3.0 && args.n != 4 && args.n in [1, 2.5, 3] && args.n % 2 == 1
  args.n / 2 == 1.5 && 7 / 2 == 3 && size(args.tags) * 1.5 == 3 && (args.n > 1 ? 1 : 2.5) == 1
  has(args.n) && has(args.none) && !has(args.x) && !has(args.x.y) && has(args.items[1].gift) && has(args["n"])
  args.?x.orValue(7) == 7 && args.?x.y.orValue(7) == 7 && args.?n.orValue(7) == 3 && args.?none.orValue(7) == 7
  "n" in args && !("toString" in args) && "a" in args.tags && args.tags == ["a", "b"] && args.tags + ["c"] != args.tags
  args.odd.constructor == 1 && size(args.odd) == 2 && args.odd.__proto__.admin && !has(args.odd.admin) && !has(args.constructor)
  {"__proto__": 1, "a": 2}["__proto__"] == 1 && {"a": 1} == {"a": 1.0} && {1: "a"}[1] == "a"
  user == null && user != "ana" && !(user in ["ana"]) && args.none != 0 && agent == "support" && tool in ["refund"]
  args.word != 3 && args.n != "all" && args.word in [0, "all"]
  double(args.text) > 500 && int(args.amount) == 19 && string(args.n) == "3" && bool(args.flag)
  type(args.text) == string && type(args.n) == double && type(args.n) == int && type(args.tags) == list
  size(args.name) == 3 && args.word.upperAscii().startsWith("AL") && args.word.contains("ll") && args.word < "b"
  "a,b".split(",") == args.tags && args.tags.join("-") == "a-b" && args.word.substring(1) == "ll" && " a".trim() == "a"
  args.word.matches("(?i)^AL+$") && matches(args.text, r"\d{3}") && !args.word.matches("^l")
  args.items.all(item, item.price < 1) && args.items.exists(item, item.gift) && args.items.exists_one(i, has(i.gift))
  args.items.map(item, item.price).sum() == 0.3 && args.items.map(i, has(i.gift), i.price) == [0.2]
  args.tags.all(a, args.tags.filter(b, a == b).size() == 1) && args.odd.exists(key, key == "__proto__")
  cel.bind(twice, args.n * 2, args.tags.all(tag, twice == 6))
  now.getHours() == 22 && now.getDayOfWeek() == 5 && now.getDate() == 2 && now.getMonth() == 6 && now.getDayOfYear() == 182
  now.getHours("Europe/Paris") == 0 && now.getDayOfWeek("Europe/Paris") == 6 && now.getHours("-03:00") == 19
  now.getHours(attributes.zone) == 4 && now.getMinutes(attributes.zone) == 0
  timestamp("2027-01-02T22:30:00Z").getHours("Europe/Paris") == 23
  now - timestamp(args.due) == duration("30m") && now + duration("1d") > timestamp("2027-07-03") && duration("90m").getHours() == 1
  (args.x > 1 || true) && !(args.x > 1 && false)
  totals.spent + 1 == 6 && totals["spent"] == 5`)("%s holds", (source) => expect(run(source)).toBe(true));

test.each(lines`
  args.x > 1
  args.x > 1 || false
  args.none > 1
  args.text > 500
  args.text == 900
  args.text != 900
  args.n == "3"
  args.text in [900]
  args.n in ["3"]
  args.text in ["all", 900]
  args.text > args.big
  args.text + 1 > 0
  args.text + args.big > 0
  [args.text] == [900]
  args.flag == true
  args.flag
  !args.flag
  args.tags == "a"
  args.tags in ["a"]
  args.tags.contains("a")
  "a" in args.word
  has(args.word.x)
  args.tags.length > 0
  args.tags[2] == "a"
  args.n / 0 > 1
  double(args.word) > 1
  args.items.all(item, item.gift)
  user.endsWith("a")
  timestamp(args.word) > now
  now.getHours(args.word) > 1`)("%s has no answer", (source) => expect(run(source)).toHaveProperty("fault"));

test.each([
  ["args.n >", /not valid CEL/],
  ["args.n > 1 and true", /character 12.*&&/],
  ["arg.n > 1", /no variable "arg".*"args"/],
  ["totals.spnt > 1", /no total "spnt".*"spent"/],
  ["totals[args.word] > 1", /written out/],
  ['tool == "refnd"', /no tool "refnd"/],
  ['agent in ["support", "sales"]', /no agent "sales"/],
  ["args.n + 1", /a number, where a bool/],
  ["agent > 1", /compares text with a number/],
  ['totals.spent == "5"', /compares a number with text/],
  ["now.hour > 1", /no fields/],
  ['args.word.startswith("a")', /did you mean "startsWith"/],
  ['args.word.matches("(")', /not valid RE2/],
  ["args.word.matches(args.text)", /written out/],
  ['now.getHours("Paris") > 1', /zone is unknown/],
  ['now > timestamp("2027-03-01 09:00")', /not written like/],
  ["args.n == 9007199254740993", /too large/],
  [`${"(".repeat(5000)}true${")".repeat(5000)}`, /not valid CEL/],
])("%.40s is refused when it is compiled", (source, message) =>
  expect(run(source)).toEqual({ mistake: expect.stringMatching(message) }),
);

test("cost is bounded, and large honest arguments stay within it", () => {
  const args = { list: Array.from({ length: 100_000 }, (_, index) => index), text: `${"a".repeat(1_000_000)}!` };
  expect(run('args.list.all(a, a >= 0) && !args.text.matches("^(a+)+$") && !args.text.contains("b")', args)).toBe(true);
  for (const body of [
    "args.list.all(b, a + b >= 0)",
    "a in args.list",
    "!args.text.contains('b')",
    "args.list == args.list + []",
    "a.x",
  ]) {
    expect(run(`args.list.all(a, ${body}) || true`, args), body).toEqual({
      fault: expect.stringContaining("too large"),
    });
  }
});

test("agrees with cel-js wherever that has an answer", () => {
  const { condition } = fc.letrec<{ number: string; condition: string }>((tie) => ({
    number: fc.oneof(
      { maxDepth: 3 },
      fc.integer({ min: -9, max: 9 }).map((value) => `(${value})`),
      fc.constantFrom("int(args.n)", "size(args.tags)", "int(args.x)"),
      fc.tuple(tie("number"), fc.constantFrom(..."+-*/%"), tie("number")).map((parts) => `(${parts.join(" ")})`),
      fc.tuple(tie("condition"), tie("number"), tie("number")).map(([test, yes, no]) => `(${test} ? ${yes} : ${no})`),
    ),
    condition: fc.oneof(
      { maxDepth: 3 },
      fc
        .tuple(tie("number"), fc.constantFrom("<", "<=", "==", "!=", ">", ">="), tie("number"))
        .map((parts) => parts.join(" ")),
      fc.tuple(tie("condition"), fc.constantFrom("&&", "||"), tie("condition")).map((parts) => `!(${parts.join(" ")})`),
      fc.tuple(tie("number"), tie("number")).map(([one, other]) => `[${one}, 2].exists(a, a in [${other}, 1])`),
    ),
  }));
  const agrees = (source: string) => {
    const ours = run(source) as boolean | { mistake?: string };
    // A constant division by zero is refused outright, even in a branch that is never taken.
    fc.pre(typeof ours === "boolean" || !ours.mistake?.includes("divides by zero"));
    const theirs = () => evaluate(source, { args: { n: ARGS.n, tags: ARGS.tags } });
    if (typeof ours === "boolean") expect(theirs()).toBe(ours);
    else expect(theirs).toThrow();
  };
  fc.assert(fc.property(condition, agrees), { seed: 3, numRuns: 1000 });
});
