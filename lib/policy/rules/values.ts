import type { JsonObject } from "@/lib/contracts/common";

export class Timestamp {
  constructor(readonly ms: number) {}
}
export class Duration {
  constructor(readonly ms: number) {}
}
export class TypeName {
  constructor(readonly kind: Kind) {}
}

/** `undefined` is an optional with no value. Every number is a double, as in JSON. */
export type Value = string | number | boolean | null | undefined | Value[] | ValueMap | Timestamp | Duration | TypeName;
export interface ValueMap {
  [key: string]: Value;
}

export type Kind = "text" | "number" | "bool" | "null" | "list" | "map" | "timestamp" | "duration" | "type";

export function kindOf(value: Value): Kind {
  if (typeof value === "string") return "text";
  if (typeof value === "number") return "number";
  if (typeof value === "boolean") return "bool";
  if (value === null || value === undefined) return "null";
  if (Array.isArray(value)) return "list";
  if (value instanceof Timestamp) return "timestamp";
  if (value instanceof Duration) return "duration";
  return value instanceof TypeName ? "type" : "map";
}

export const describe = (kind: Kind): string => (kind === "text" || kind === "null" ? kind : `a ${kind}`);

/** What an expression can read while one call is judged. */
export interface Scope {
  agent: string;
  user: string | null;
  tool: string;
  args: JsonObject;
  attributes: JsonObject;
  nowMs: number;
  /** By each total's place in the policy. */
  totals: (number | Fault)[];
  /** The variables of the comprehensions that are running, outermost first. */
  locals: Value[];
  stepsLeft: number;
}

/** Why an expression has no value. The agent reads the message, so it never quotes the policy's values. */
export class Fault {
  constructor(readonly message: string) {}
}

/** Not an Error: `||` and `exists` may absorb thousands, and each would capture a stack. */
export function fail(fault: Fault | string): never {
  // eslint-disable-next-line @typescript-eslint/only-throw-error
  throw typeof fault === "string" ? new Fault(fault) : fault;
}

/** All the rules of one call share these. A step takes about as long as one comparison. */
export const MAX_STEPS = 5_000_000;
const EXHAUSTED = new Fault("the arguments are too large for it");
const STEPS_PER_FAULT = 100;

export function spend(scope: Scope, steps: number): void {
  if ((scope.stepsLeft -= steps) < 0) fail(EXHAUSTED);
}

/** A fault that another operand may yet make irrelevant. Anything else is thrown on. */
export function absorb(scope: Scope, error: unknown): Fault {
  if (!(error instanceof Fault) || error === EXHAUSTED) throw error;
  spend(scope, STEPS_PER_FAULT);
  return error;
}

export function keysOf(scope: Scope, map: ValueMap): string[] {
  const keys = Object.keys(map);
  spend(scope, keys.length * 20);
  return keys;
}

/** Text that some tool would read as a number. */
const LIKE_A_NUMBER = /\p{Nd}|^\s*[+-]?(?:inf(?:inity)?|nan)?\s*$/iu;

/**
 * Gives nothing for values of different kinds, which a tool may well take for the same: "900" and 900, "true" and true,
 * or ["prod"] and "prod". Only null, and text that is plainly no number, are known to differ from another kind.
 */
export function equals(scope: Scope, left: Value, right: Value): boolean | undefined {
  if (typeof left === "string") spend(scope, left.length >> 6);
  if (left === right) return true;
  const [kind, other] = [kindOf(left), kindOf(right)];
  if (kind === "null" || other === "null") return kind === other;
  if (kind !== other) {
    const text = kind === "number" ? right : other === "number" ? left : undefined;
    if (typeof text !== "string") return undefined;
    spend(scope, text.length);
    return LIKE_A_NUMBER.test(text) ? undefined : false;
  }
  if (typeof left !== "object") return false;
  if (kind === "type") return (left as TypeName).kind === (right as TypeName).kind;
  if (kind !== "list" && kind !== "map") return (left as Duration).ms === (right as Duration).ms;

  const [one, another] = [left as ValueMap, right as ValueMap];
  const keys = keysOf(scope, one);
  if (keys.length !== keysOf(scope, another).length) return false;
  let result: true | undefined = true;
  for (const key of keys) {
    const same = Object.hasOwn(another, key) && equals(scope, one[key], another[key]);
    if (same === false) return false;
    result &&= same;
  }
  return result;
}
