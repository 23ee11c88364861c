import { expectKind, Mistake, nameOf, type Run, type Term, wrongKind } from "./term";
import {
  absorb,
  describe,
  fail,
  type Fault,
  keysOf,
  kindOf,
  type Scope,
  spend,
  type Value,
  type ValueMap,
} from "./values";

export const COMPREHENSIONS = new Set(["all", "exists", "exists_one", "filter", "map"]);

/** `slot` is where the variable lives in the scope, and `steps` is what one turn of the loop costs. */
export function comprehension(name: string, range: Term, body: Term[], slot: number, steps: number): Term {
  const [first, second] = body;
  if (!first || body.length > (name === "map" ? 2 : 1))
    throw new Mistake(`${name}() takes a variable and an expression`);
  if (range.kind && range.kind !== "list" && range.kind !== "map")
    throw new Mistake(`${nameOf(range)} is ${describe(range.kind)}, not a list`);

  function itemsOf(scope: Scope): Value[] {
    const value = range.run(scope);
    if (Array.isArray(value)) return value;
    return kindOf(value) === "map" ? keysOf(scope, value as ValueMap) : wrongKind(range, value, "a list");
  }
  function turn<Result>(scope: Scope, item: Value, run: Run<Result>): Result {
    spend(scope, steps);
    scope.locals[slot] = item;
    return run(scope);
  }

  if (name === "map" && !second)
    return { run: (scope) => itemsOf(scope).map((item) => turn(scope, item, first.run)), kind: "list" };
  const test = expectKind(first, "bool");
  const filter: Run<Value[]> = (scope) => itemsOf(scope).filter((item) => turn(scope, item, test));
  if (second) return { run: (scope) => filter(scope).map((item) => turn(scope, item, second.run)), kind: "list" };
  if (name === "filter") return { run: filter, kind: "list" };
  if (name === "exists_one") return { run: (scope) => filter(scope).length === 1, kind: "bool" };

  const settles = name === "exists";
  const run: Run = (scope) => {
    let fault: Fault | undefined;
    for (const item of itemsOf(scope)) {
      try {
        if (turn(scope, item, test) === settles) return settles;
      } catch (error) {
        fault = absorb(scope, error);
      }
    }
    return fault ? fail(fault) : !settles;
  };
  return { run, kind: "bool" };
}
