import { expectKind, Mistake, nameOf, type Run, type Term, wrongKind } from "./term";
import {
  absorb,
  describe,
  Duration,
  equals,
  fail,
  type Fault,
  type Kind,
  kindOf,
  type Scope,
  spend,
  Timestamp,
  type Value,
  type ValueMap,
} from "./values";

/** As CEL has it, one operand that settles the answer does so even if the other fails. */
export function logical(settles: boolean, left: Term, right: Term): Term {
  const [first, second] = [expectKind(left, "bool"), expectKind(right, "bool")];
  const run: Run = (scope) => {
    let fault: Fault | undefined;
    try {
      if (first(scope) === settles) return settles;
    } catch (error) {
      fault = absorb(scope, error);
    }
    if (second(scope) === settles) return settles;
    return fault ? fail(fault) : !settles;
  };
  return { run, kind: "bool" };
}

function incomparable(left: Term, right: Term, one: Value, other: Value): never {
  const [term, value, against] = left.name || !right.name ? [left, one, other] : [right, other, one];
  return fail(
    `${nameOf(term)} is ${describe(kindOf(value))}, and cannot be compared with ${describe(kindOf(against))}`,
  );
}

function expectSameKind(left: Kind | undefined, right: Kind | undefined): void {
  if (left && right && left !== right) throw new Mistake(`it compares ${describe(left)} with ${describe(right)}`);
}

export function equality(wanted: boolean, left: Term, right: Term): Term {
  if (left.kind !== "null" && right.kind !== "null") expectSameKind(left.kind, right.kind);
  const [first, second] = [left.run, right.run];
  const fixed = right.constant?.value;
  const run: Run = (scope) => {
    const one = first(scope);
    if (typeof one === "string" && typeof fixed === "string") return (one === fixed) === wanted;
    const other = second(scope);
    return (equals(scope, one, other) ?? incomparable(left, right, one, other)) === wanted;
  };
  return { run, kind: "bool" };
}

type Order = "<" | "<=" | ">" | ">=";

const isInOrder = (operator: Order, one: number, other: number): boolean =>
  operator === ">" ? one > other : operator === "<" ? one < other : operator === ">=" ? one >= other : one <= other;

function orderingOfNumbers(operator: Order, left: Term, right: Term): Run {
  const limit = right.constant?.value;
  if (typeof limit !== "number") {
    const [first, second] = [expectKind(left, "number"), expectKind(right, "number")];
    return (scope) => isInOrder(operator, first(scope), second(scope));
  }
  const { run } = left;
  return (scope) => {
    const value = run(scope);
    return typeof value === "number" ? isInOrder(operator, value, limit) : wrongKind(left, value, "a number");
  };
}

const ORDERED = new Set<Kind>(["number", "text", "timestamp", "duration"]);

export function ordering(operator: Order, left: Term, right: Term): Term {
  expectSameKind(left.kind, right.kind);
  const kind = left.kind ?? right.kind;
  if (kind && !ORDERED.has(kind)) throw new Mistake(`${operator} does not apply to ${describe(kind)}`);
  if (kind === "number") return { run: orderingOfNumbers(operator, left, right), kind: "bool" };

  const difference: Run<number> = (scope) => {
    const [one, other] = [left.run(scope), right.run(scope)];
    if (kindOf(one) !== kindOf(other) || !ORDERED.has(kindOf(one))) return incomparable(left, right, one, other);
    if (typeof one === "number") return one - (other as number);
    if (typeof one !== "string") return (one as Duration).ms - (other as Duration).ms;
    spend(scope, one.length + (other as string).length);
    // As text, "900" is above "1000". Where the policy fixes neither side, two amounts may both have come as text.
    if (!kind && ![one, other].some((text) => Number.isNaN(Number(text))))
      fail(`${nameOf(left)} is a number sent as text`);
    return one === other ? 0 : one < (other as string) ? -1 : 1;
  };
  return { run: (scope) => isInOrder(operator, difference(scope), 0), kind: "bool" };
}

export function membership(item: Term, container: Term): Term {
  if (container.kind && container.kind !== "list" && container.kind !== "map") {
    throw new Mistake("in needs a list or a map on its right: for text, use contains()");
  }
  const listed = container.constant?.value;
  const kinds = new Set(Array.isArray(listed) ? listed.map(kindOf) : []);
  const [only] = kinds.size === 1 ? kinds : [];
  if (only !== "null") expectSameKind(item.kind, only);
  const quick = only === "text" || only === "number" ? new Set(listed as Value[]) : undefined;

  const run: Run = (scope) => {
    const value = item.run(scope);
    if (quick && kindOf(value) === only) return quick.has(value);
    const whole = container.run(scope);
    if (kindOf(whole) === "map" && (typeof value === "string" || typeof value === "number"))
      return Object.hasOwn(whole as ValueMap, value);
    if (kindOf(whole) === "map") return value === null ? false : incomparable(item, container, value, "");
    if (!Array.isArray(whole)) return fail(`${nameOf(container)} is ${describe(kindOf(whole))}, not a list`);
    spend(scope, whole.length * 2);
    let doubtful: Value;
    for (const each of whole) {
      const same = equals(scope, value, each);
      if (same) return true;
      if (same === undefined) doubtful = each;
    }
    return doubtful === undefined ? false : incomparable(item, container, value, doubtful);
  };
  return { run, kind: "bool" };
}

const ON_NUMBERS = {
  "+": (one: number, other: number): number => one + other,
  "-": (one: number, other: number): number => one - other,
  "*": (one: number, other: number): number => one * other,
  "/": (one: number, other: number): number => one / other,
  "%": (one: number, other: number): number => one % other,
};
const RESULTS = new Map<string, Kind>([
  ["text + text", "text"],
  ["list + list", "list"],
  ["timestamp + duration", "timestamp"],
  ["duration + timestamp", "timestamp"],
  ["timestamp - duration", "timestamp"],
  ["timestamp - timestamp", "duration"],
  ["duration + duration", "duration"],
  ["duration - duration", "duration"],
]);

/** 19.99 * 3 is 59.97 to people, and a hair less in binary. Doubles keep 15 decimal digits, so round to those. */
function decimal(result: number, one: number, other: number): number {
  if (Number.isInteger(result)) return result;
  if (!Number.isFinite(result)) fail("a sum divides by zero or overflows");
  const size = Math.max(Math.abs(result), Math.abs(one), Math.abs(other));
  if (size < 1e-9 || size >= 1e15) return result;
  let scale = 1;
  while (size * scale < 1e14 && scale < 1e22) scale *= 10;
  return Math.round(result * scale) / scale;
}

export function arithmetic(operator: keyof typeof ON_NUMBERS, left: Term, right: Term): Term {
  const apply = ON_NUMBERS[operator];
  const adds = operator === "+" || operator === "-";
  const int = left.int && right.int;
  const calculate = (one: number, other: number): number => {
    const result = int ? Math.trunc(apply(one, other)) : apply(one, other);
    return adds || operator === "%" ? decimal(result, one, other) : decimal(result, 0, 0);
  };
  if (!adds || left.kind === "number" || right.kind === "number") {
    const [first, second] = [expectKind(left, "number"), expectKind(right, "number")];
    return { run: (scope) => calculate(first(scope), second(scope)), kind: "number", int };
  }

  const kind = RESULTS.get(`${left.kind} ${operator} ${right.kind}`);
  if (left.kind && right.kind && !kind) throw new Mistake(`there is no ${left.kind} ${operator} ${right.kind}`);
  function run(scope: Scope): Value {
    const [one, other] = [left.run(scope), right.run(scope)];
    if (typeof one === "number" && typeof other === "number") return calculate(one, other);
    const result = RESULTS.get(`${kindOf(one)} ${operator} ${kindOf(other)}`);
    if (!result)
      return fail(
        `${nameOf(left)} is ${describe(kindOf(one))} and ${nameOf(right)} is ${describe(kindOf(other))}, so ${operator} does not apply`,
      );
    if (result === "timestamp" || result === "duration") {
      return new (result === "timestamp" ? Timestamp : Duration)(apply((one as Duration).ms, (other as Duration).ms));
    }
    spend(scope, ((one as string).length + (other as string).length) >> (result === "text" ? 4 : 0));
    return result === "text" ? (one as string) + (other as string) : (one as Value[]).concat(other);
  }
  return { run, kind };
}
