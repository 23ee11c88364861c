import type { ReasonCode } from "@/lib/contracts/words";

/** Refusals that end by themselves, so that the same ask may be sent again as it is. */
export const isWait = (code: ReasonCode): boolean => code === "rate_limited" || code === "circuit_open";

/** A refusal by a limit is no attempt, or an agent that polls a windowed cap would never get through. */
const UNCOUNTED: ReadonlySet<ReasonCode> = new Set([
  "attempt_cap",
  "hold_limit",
  "budget",
  "careful",
  "task_ended",
  "halted",
  "vetoed",
  "rate_limited",
  "circuit_open",
]);

export const countsAsAttempt = (code: ReasonCode): boolean => !UNCOUNTED.has(code);

/** Whether a denial for this reason counts toward `repeating`. A failure does too, unless a breaker answers for it. */
export const countsAsStrike = (code: ReasonCode): boolean =>
  countsAsAttempt(code) && code !== "repeating" && code !== "cancelled";

/**
 * How often each call of a tree failed or was denied, by a digest of its tool and arguments. A success, new words from
 * the user, a reviewer's reset and a new policy each empty it, since any of them can change what the call does next.
 */
export type Strikes = readonly (readonly [call: string, count: number])[];

const REMEMBERED_CALLS = 50;

export const strikesOf = (strikes: Strikes, call: string): number => strikes.find(([key]) => key === call)?.[1] ?? 0;

export function addStrike(strikes: Strikes, call: string): Strikes {
  const others = strikes.filter(([key]) => key !== call).slice(1 - REMEMBERED_CALLS);
  return [...others, [call, strikesOf(strikes, call) + 1]];
}
