import type { ValueCheck } from "@/lib/contracts/argument-checks";
import { type Check, Refusal, type ReportSetting } from "./check";

export function compileValue({ oneOf, min, max, integer, required }: ValueCheck, report: ReportSetting): Check {
  const numeric = min !== undefined || max !== undefined || integer;
  if (!numeric && !oneOf && !required) report([], "checks nothing: give it a kind, oneOf, min, max or required");
  if (min !== undefined && max !== undefined && min > max) report(["min"], "is above max");
  const listed = oneOf && new Set<unknown>(oneOf);

  return (value) => {
    if (listed && !listed.has(value)) throw new Refusal("is not one of the listed values", "Use another value.", oneOf);
    if (!numeric) return;
    if (typeof value !== "number") throw new Refusal("is not a number", "Send a JSON number, with no quotes.");
    if (integer && !Number.isInteger(value)) throw new Refusal("is not a whole number", "Send a whole number.");
    if (value < (min ?? -Infinity))
      throw new Refusal("is too low", "Use a higher number if that serves.", [`at least ${min}`]);
    if (value > (max ?? Infinity))
      throw new Refusal("is too high", "Use a lower number if that serves.", [`at most ${max}`]);
  };
}
