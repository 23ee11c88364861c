import { count } from "@/components/ui/format";
import type { Spent } from "@/lib/contracts/traces";

export function spentWords({ tokens, cost }: Spent): string {
  const price = cost?.toLocaleString("en", {
    maximumFractionDigits: 2,
    maximumSignificantDigits: 3,
    roundingPriority: "morePrecision",
  });
  return [tokens && count(tokens, "token"), cost && `cost ${price}`].filter(Boolean).join(" · ");
}
