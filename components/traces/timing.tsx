import clsx from "clsx";
import type { ReactNode } from "react";
import { span } from "@/components/ui/format";
import type { CallView } from "@/lib/contracts/calls";
import { type Bar, timesOf } from "./waterfall";

export function timingWords(call: CallView): string {
  const { asked, answered, finished } = timesOf(call);
  const parts = [
    answered > asked && `waited ${span(answered - asked)}`,
    call.finishedAt && `ran ${span(finished - answered)}`,
  ];
  return parts.filter(Boolean).join(", ");
}

function Stretch({ from, to, className }: { from: number; to: number; className: string }): ReactNode {
  return (
    <span
      className={clsx("absolute min-w-1", className)}
      style={{ left: `${from * 100}%`, width: `${(to - from) * 100}%` }}
    />
  );
}

export function Timing({ call, bar }: { call: CallView; bar: Bar }): ReactNode {
  return (
    <span className="grid w-28 shrink-0 grid-cols-1 gap-1 @max-sm:hidden @2xl:w-56">
      <span aria-hidden className="relative mr-1 h-1.5 rounded-xs bg-hover">
        {call.quorum > 0 && (
          <Stretch from={bar.asked} to={bar.answered} className="top-0.5 border-t-2 border-dotted border-hold" />
        )}
        {call.verdict !== "hold" && (
          <Stretch
            from={bar.answered}
            to={bar.finished}
            className={clsx("h-1.5 rounded-xs", call.verdict === "deny" ? "bg-deny" : "bg-muted")}
          />
        )}
      </span>
      <span className="h-4 truncate text-right text-[11px] leading-4 text-muted tabular-nums">{timingWords(call)}</span>
    </span>
  );
}
