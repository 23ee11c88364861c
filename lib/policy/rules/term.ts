import { describe, fail, type Kind, kindOf, type Scope, type Value } from "./values";

export type Run<Result = Value> = (scope: Scope) => Result;

/** A compiled part of an expression. */
export interface Term {
  run: Run;
  /** Absent when only the call can tell. */
  kind?: Kind;
  /** Known to be a CEL int, which divides without a remainder. */
  int?: boolean;
  /** Its value, if that is the same in every call. */
  constant?: { value: Value };
  /** How a message names it, such as `args.amount`. */
  name?: string;
  /** Set when it is one of these variables itself. */
  root?: "args" | "attributes";
}

/** A fault in the expression itself, found when the policy is compiled. */
export class Mistake extends Error {}

export const constant = (value: Value, int?: boolean): Term => ({
  run: () => value,
  kind: kindOf(value),
  int,
  constant: { value },
});

export const nameOf = (term: Term): string => term.name ?? "a value";

export const wrongKind = (term: Term, value: Value, wanted: string): never =>
  fail(`${nameOf(term)} is ${describe(kindOf(value))}, not ${wanted}`);

interface ValueOfKind {
  bool: boolean;
  number: number;
  text: string;
}

/** Checks the term's kind now if it is known, and otherwise on each run. */
export function expectKind<Wanted extends Kind>(
  term: Term,
  wanted: Wanted,
): Run<Wanted extends keyof ValueOfKind ? ValueOfKind[Wanted] : Value>;
export function expectKind(term: Term, wanted: Kind): Run {
  const { run, kind } = term;
  if (kind === wanted) return run;
  if (kind) throw new Mistake(`${nameOf(term)} is ${describe(kind)}, where ${describe(wanted)} is needed`);
  return (scope) => {
    const value = run(scope);
    return kindOf(value) === wanted ? value : wrongKind(term, value, describe(wanted));
  };
}
