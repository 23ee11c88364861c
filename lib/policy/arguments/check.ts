import type { Json } from "@/lib/contracts/common";

/** Why a value fails. */
export interface Flaw {
  /** Follows the argument's name, as in "runs rm, which is not listed". The agent reads it, so it lists nothing. */
  problem: string;
  /** What the agent can do instead. */
  advice: string;
  /** What the policy allows. Only people read it. */
  allowed?: readonly (string | number | boolean)[];
}

export type Check = (value: Exclude<Json, null>) => Flaw | undefined;

/** Notes a fault in one check of a policy. The path starts at the check. */
export type ReportSetting = (path: (string | number)[], message: string) => void;

export function ofText(check: (text: string) => Flaw | undefined): Check {
  return (value) => (typeof value === "string" ? check(value) : { problem: "is not text", advice: "Send it as text." });
}

export const tooLong = (limit: number): Flaw => ({
  problem: `is longer than the ${limit.toLocaleString("en-US")} characters that can be checked`,
  advice: "Send something shorter.",
});

export function clip(text: string, length = 80): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}

/** Compiles each entry of a list in the policy, and reports those that give nothing. */
export function compileEach<Entry>(
  entries: readonly string[] | undefined,
  compile: (text: string) => Entry | undefined,
  reportAt: (index: number) => void,
): Entry[] {
  return (entries ?? []).flatMap((text, index) => {
    const entry = compile(text);
    if (entry === undefined) reportAt(index);
    return entry === undefined ? [] : [entry];
  });
}
