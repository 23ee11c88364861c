import { memo, type ReactNode } from "react";
import { TierBadge } from "@/components/calls/badges";
import { callsIn, stepsOf } from "@/components/calls/plan";
import { ArgumentSummary } from "@/components/calls/steps";
import { Inline } from "@/components/text/literal";
import { Countdown } from "@/components/ui/time";
import type { CallView } from "@/lib/contracts/calls";

export const HoldRow = memo(function HoldRow({ call }: { call: CallView }): ReactNode {
  const steps = stepsOf(call);
  return (
    <span className="grid grid-cols-1 gap-0.5 py-2">
      <span className="flex items-center justify-between gap-2">
        <span className="truncate font-mono text-xs font-semibold">
          <Inline text={steps ? `Plan of ${callsIn(steps)}` : call.tool} />
        </span>
        <TierBadge tier={call.tier} />
      </span>
      <span className="max-lg:hidden">
        <ArgumentSummary call={call} />
      </span>
      <span className="flex items-center justify-between gap-2 text-xs text-muted">
        <span className="truncate">
          <Inline text={call.agent} />
          {call.quorum > 1
            ? ` · ${call.approvedBy.length} of ${call.quorum} approvals`
            : !steps && call.reason.code !== "tier" && ` · ${call.reason.code}`}
        </span>
        {call.expiresAt && <Countdown until={call.expiresAt} />}
      </span>
    </span>
  );
});
