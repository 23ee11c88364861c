import type { Spent } from "@/lib/contracts/traces";

/** Some instrumentations send numbers as text. */
function amount(given: unknown): number | undefined {
  const number = typeof given === "string" && given !== "" ? Number(given) : given;
  return typeof number === "number" && number >= 0 && number < Infinity ? number : undefined;
}

export function spentOf(usage: Partial<Record<keyof Spent, unknown>> | null | undefined): Spent {
  const [inputTokens, outputTokens] = [amount(usage?.inputTokens), amount(usage?.outputTokens)];
  const sum = (inputTokens ?? outputTokens) === undefined ? undefined : (inputTokens ?? 0) + (outputTokens ?? 0);
  return { inputTokens, outputTokens, tokens: amount(usage?.tokens) ?? sum, cost: amount(usage?.cost) };
}
