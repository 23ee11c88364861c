import Link from "next/link";
import { type ReactNode, useMemo } from "react";
import { Inline } from "@/components/text/literal";
import { summarise } from "@/components/text/summary";
import type { CallView } from "@/lib/contracts/calls";
import { StateBadge } from "./badges";
import { traceOf } from "./links";
import { outline, stepsOf } from "./plan";

export function ArgumentSummary({ call }: { call: CallView }): ReactNode {
  const summary = useMemo(() => {
    const steps = stepsOf(call);
    return steps ? outline(steps) : summarise(call.args);
  }, [call]);
  return (
    <span className="block min-w-0 flex-1 truncate font-mono text-[11px] text-muted">
      <Inline text={summary} />
    </span>
  );
}

/** A few calls of one task, each leading to its place in the trace. */
export function Steps({ calls }: { calls: CallView[] }): ReactNode {
  return (
    <ol className="divide-y overflow-hidden rounded-md border">
      {calls.map((call) => (
        <li key={call.id}>
          <Link
            prefetch={false}
            href={traceOf(call.rootTaskId, call.id)}
            className="flex items-center gap-2 px-2.5 py-1.5 hover:bg-hover"
          >
            <span className="flex w-21 shrink-0">
              <StateBadge state={call.state} />
            </span>
            <span className="truncate font-mono text-xs">
              <Inline text={call.tool} />
            </span>
            <ArgumentSummary call={call} />
          </Link>
        </li>
      ))}
    </ol>
  );
}
