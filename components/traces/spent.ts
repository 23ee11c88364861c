import { count, span } from "@/components/ui/format";
import type { Spent } from "@/lib/contracts/traces";

/** Finer than a countdown needs: most steps take a few seconds at most. */
export const lengthOfTime = (ms: number): string =>
  ms < 1 ? "<1 ms" : ms >= 1000 && ms < 60_000 ? `${(ms / 1000).toPrecision(3)} s` : span(ms);

export function spentWords({ tokens, cost }: Spent): string {
  const price = cost?.toLocaleString("en", {
    maximumFractionDigits: 2,
    maximumSignificantDigits: 3,
    roundingPriority: "morePrecision",
  });
  return [tokens && count(tokens, "token"), cost && `cost ${price}`].filter(Boolean).join(" · ");
}
