import { ArgumentsError } from "./errors.js";
import type { Spent } from "./wire.js";

/** Each measure, and the names that model providers give it. */
const NAMES = {
  tokens: ["tokens", "totalTokens", "total_tokens", "totalTokenCount"],
  inputTokens: ["inputTokens", "input_tokens", "prompt_tokens"],
  outputTokens: ["outputTokens", "output_tokens", "completion_tokens"],
  cost: ["cost"],
} as const;

/** `tokens` is the total. Without it, input and output are added. A provider's own usage object will do. */
export type Usage = Partial<Record<(typeof NAMES)[keyof typeof NAMES][number], number | null>>;

/** Refuses what no budget could count, rather than let it pass for nothing. */
export function spentIn(usage: unknown): Spent {
  const spent: Spent = {};
  for (const [measure, names] of Object.entries(NAMES)) {
    const name = names.find((each) => (usage as Usage)[each] != null);
    if (!name) continue;
    const amount = (usage as Usage)[name];
    if (typeof amount !== "number" || !(amount >= 0 && amount <= 1e9))
      throw new ArgumentsError(`usage.${name}`, "must be a number from 0 to a billion");
    spent[measure as keyof Spent] = amount;
  }
  // Providers leave every field empty when they do not know.
  const isEmpty =
    typeof usage === "object" && Object.values(usage as object).every((value) => typeof value !== "number");
  if (isEmpty || Object.keys(spent).length > 0) return spent;
  throw new ArgumentsError("usage", "must have tokens, inputTokens, outputTokens or cost");
}
