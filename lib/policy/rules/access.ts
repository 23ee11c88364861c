import { clip } from "../arguments/check";
import { Mistake, nameOf, type Run, type Term, wrongKind } from "./term";
import { describe, fail, kindOf, type Value, type ValueMap } from "./values";

/** Only a map's own keys count, so `__proto__` and `constructor` are data like any other. */
function lookUp(owner: Term, container: Value, key: Value): Value {
  if (Array.isArray(container) && typeof key === "number") return container[key];
  if (kindOf(container) !== "map") return wrongKind(owner, container, typeof key === "number" ? "a list" : "a map");
  if (typeof key !== "string" && typeof key !== "number") return fail(`a key of ${nameOf(owner)} is not text`);
  return Object.hasOwn(container as ValueMap, key) ? (container as ValueMap)[key] : undefined;
}

/** `a.b` and `a[b]`. When `optional`, what is absent, or is below something absent or null, has no value. */
export function access(owner: Term, key: Term, optional: boolean): Term {
  if (owner.kind && owner.kind !== "map" && owner.kind !== "list")
    throw new Mistake(`${nameOf(owner)} is ${describe(owner.kind)}, which has no fields`);
  const fixed = key.constant?.value;
  const step = typeof fixed === "string" ? `.${clip(fixed)}` : `[${typeof fixed === "number" ? fixed : "…"}]`;
  const name = owner.name && owner.name + step;
  const absent = (): undefined => (optional ? undefined : fail(`${name ?? "a key"} is missing`));
  const whole = owner.run;

  // Nearly every read in a rule is one of these, so they skip the general case's tests.
  if (owner.root && typeof fixed === "string" && !(fixed in Object.prototype)) {
    const ofArgs = owner.root === "args";
    const run: Run = (scope) => {
      const value = (ofArgs ? scope.args : scope.attributes)[fixed];
      return value === undefined ? absent() : value;
    };
    return { run, name };
  }
  const run: Run = (scope) => {
    const container = whole(scope);
    if (container === undefined || (optional && container === null)) return undefined;
    const value = lookUp(owner, container, key.run(scope));
    return value === undefined ? absent() : value;
  };
  return { run, name };
}
