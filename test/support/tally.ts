/** How often each outcome occurred: `allow`, `hold`, or a denial's code. */
export function tally(decisions: { verdict: string; reason: { code: string } }[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { verdict, reason } of decisions) {
    const outcome = verdict === "deny" ? reason.code : verdict;
    counts[outcome] = (counts[outcome] ?? 0) + 1;
  }
  return counts;
}

export const times = <Value>(count: number, make: (index: number) => Promise<Value>) =>
  Promise.all(Array.from({ length: count }, (_, index) => make(index)));

export const is = (verdict: string, code: string) => ({ verdict, reason: { code } });
