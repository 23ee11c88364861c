import {
  Ban,
  Check,
  CircleDashed,
  Hourglass,
  type LucideIcon,
  Pause,
  TimerOff,
  TriangleAlert,
  Undo2,
  X,
} from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import type { CallState, Tier, Verdict } from "@/lib/contracts/words";

type Look = [word: string, tone: Tone, icon: LucideIcon];

const STATES: Record<CallState, Look> = {
  denied: ["Denied", "deny", Ban],
  held: ["Held", "hold", Pause],
  approved: ["Approved", "allow", Hourglass],
  running: ["Running", "allow", CircleDashed],
  succeeded: ["Ran", "allow", Check],
  failed: ["Failed", "neutral", TriangleAlert],
  rejected: ["Rejected", "deny", X],
  expired: ["Expired", "deny", TimerOff],
  cancelled: ["Cancelled", "neutral", Undo2],
};
const VERDICTS: Record<Verdict, Look> = {
  allow: ["allow", "allow", Check],
  deny: ["deny", "deny", Ban],
  hold: ["hold", "hold", Pause],
};
const TIERS: Record<Tier, Tone> = { low: "neutral", medium: "info", high: "hold", critical: "deny", blocked: "deny" };

function IconBadge({ look: [word, tone, Icon], before = "" }: { look: Look; before?: string }): ReactNode {
  return (
    <Badge tone={tone}>
      <Icon size={11} strokeWidth={2.5} />
      {before + word}
    </Badge>
  );
}

export function StateBadge({ state }: { state: CallState }): ReactNode {
  return <IconBadge look={STATES[state]} />;
}

export function VerdictBadge({ verdict, before }: { verdict: Verdict; before?: string }): ReactNode {
  return <IconBadge look={VERDICTS[verdict]} before={before} />;
}

export function TierBadge({ tier }: { tier: Tier | null }): ReactNode {
  return (
    tier && (
      <Badge tone={TIERS[tier]}>
        {tier === "critical" && <TriangleAlert size={11} strokeWidth={2.5} />}
        {tier === "blocked" && <Ban size={11} strokeWidth={2.5} />}
        <span className="sr-only">tier </span>
        {tier}
      </Badge>
    )
  );
}
