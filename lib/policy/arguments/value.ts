import type { ValueCheck } from "@/lib/contracts/argument-checks";
import type { Check, ReportSetting } from "./check";

export function compileValue({ oneOf, min, max, integer, required }: ValueCheck, report: ReportSetting): Check {
  const numeric = min !== undefined || max !== undefined || integer;
  if (!numeric && !oneOf && !required) report([], "checks nothing: give it a kind, oneOf, min, max or required");
  if (min !== undefined && max !== undefined && min > max) report(["min"], "is above max");
  const listed = oneOf && new Set<unknown>(oneOf);

  return (value) => {
    if (listed && !listed.has(value)) {
      return { problem: "is not one of the listed values", advice: "Use another value.", allowed: oneOf };
    }
    if (!numeric) return undefined;
    if (typeof value !== "number") return { problem: "is not a number", advice: "Send a JSON number, with no quotes." };
    if (integer && !Number.isInteger(value))
      return { problem: "is not a whole number", advice: "Send a whole number." };
    if (min !== undefined && value < min) {
      return { problem: "is too low", advice: "Use a higher number if that serves.", allowed: [`at least ${min}`] };
    }
    if (max !== undefined && value > max) {
      return { problem: "is too high", advice: "Use a lower number if that serves.", allowed: [`at most ${max}`] };
    }
    return undefined;
  };
}
