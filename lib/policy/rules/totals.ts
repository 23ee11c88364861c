import type { ASTNode } from "@marcbachmann/cel-js";
import { serialize } from "@marcbachmann/cel-js/serialize";
import { durationMs } from "@/lib/contracts/duration";
import type { TotalDocument } from "@/lib/contracts/rules";
import type { ReportFault, TaskFacts } from "../types";
import { compileExpression, type Names } from "./expression";
import { nameOf, type Term, wrongKind } from "./term";
import { fail, type Scope, type Value } from "./values";

export interface Total {
  name: string;
  tools: ReadonlySet<string>;
  withinMs: number | undefined;
  /** Both throw a `Fault` when the call does not say. */
  keyOf(scope: Scope, task: TaskFacts): string;
  amountOf(scope: Scope): bigint;
}

const MAX_PER_LENGTH = 10_000;
/** A double carries any 15 digits, so below this no text is needed on the way. */
const EXACT_BELOW = 1e15;

/** Works from the number's shortest decimal form, so that 0.1 is exactly a tenth. Rounds up, and is never negative. */
function billionthsOf(amount: number): bigint {
  if (amount <= 0) return 0n;
  const scaled = Math.round(amount * 1e9);
  if (scaled < EXACT_BELOW && scaled / 1e9 === amount) return BigInt(scaled);
  const [mantissa = "", exponent] = amount.toExponential().split("e");
  const digits = mantissa.replace(".", "");
  const shift = Number(exponent) + 10 - digits.length;
  return shift >= 0 ? BigInt(digits) * 10n ** BigInt(shift) : (BigInt(digits) - 1n) / 10n ** BigInt(-shift) + 1n;
}

export const unitsOf = (billionths: bigint): number =>
  billionths < EXACT_BELOW ? Number(billionths) / 1e9 : Number(`${billionths}e-9`);

/** Spellings that a tool may take for one customer share one total: ACME and acme, "DE89 3704" and DE893704, 7 and "007". */
function spellingOf(term: Term, value: Value): string {
  if (typeof value === "object" || value === undefined) return wrongKind(term, value, "text or a number");
  const written = String(value);
  if (written.length > MAX_PER_LENGTH) fail(`${nameOf(term)} is too long`);
  const text = written
    .normalize("NFKC")
    .toUpperCase()
    .toLowerCase()
    .replace(/[\s\p{Cc}\p{Default_Ignorable_Code_Point}]/gu, "");
  const [, digits] = /^\+?(\d+)(?:\.0*)?$/.exec(text) ?? [];
  return digits?.replace(/^0+(?=\d)/, "") ?? text;
}

type Grouping = (scope: Scope, task: TaskFacts) => string;

const GROUPINGS = new Map<string, Grouping>([
  ["task", (_, { rootId }) => rootId],
  // Tasks with no user share one total, so that leaving the user out is no way round a limit.
  ["user", (_, { user }) => (user === null ? "" : `=${user.trim().toLowerCase()}`)],
  ["agent", (_, { agent }) => agent],
  ["all", () => ""],
]);

function groupingBy(term: Term, tree: ASTNode): Grouping {
  // A list from the call is refused: reordering it would open a new total.
  if (tree.op !== "list") return (scope) => spellingOf(term, term.run(scope));
  return (scope) =>
    JSON.stringify((term.run(scope) as Value[]).map((part) => (part === null ? part : spellingOf(term, part))));
}

export function compileTotal(
  name: string,
  document: TotalDocument,
  names: Names,
  report: ReportFault,
): Total | undefined {
  const { sum = "1", per = "task", within } = document;
  const reportAt = (field: string) => (message: string) => report(["totals", name, field], message);
  const amount = compileExpression(sum, names, reportAt("sum"), "number");
  const byValue = GROUPINGS.has(per) ? undefined : compileExpression(per, names, reportAt("per"));
  const grouping = byValue ? groupingBy(byValue.term, byValue.tree) : GROUPINGS.get(per);
  if (byValue?.term.constant) reportAt("per")("is the same for every call: write all, or leave out the inner quotes");
  else if (/^(?:map|timestamp|duration)$/.test(byValue?.term.kind ?? "")) reportAt("per")("must give text or a number");
  if (!amount || !grouping) return undefined;

  const tools = new Set(document.tools);
  // Neither the name nor the window is part of it, so changing them keeps what has been counted.
  const summed = JSON.stringify([[...tools].sort(), serialize(amount.tree), byValue ? serialize(byValue.tree) : per]);
  return {
    name,
    tools,
    withinMs: within === undefined ? undefined : durationMs(within),
    keyOf: (scope, task) => summed + grouping(scope, task),
    amountOf: (scope) => billionthsOf(amount.term.run(scope) as number),
  };
}
