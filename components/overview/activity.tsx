import type { ReactNode } from "react";
import { VerdictBadge } from "@/components/calls/badges";
import { count } from "@/components/ui/format";
import { Section } from "@/components/ui/section";
import type { Overview } from "@/lib/contracts/brakes";
import type { Verdict } from "@/lib/contracts/words";

type Counts = Record<Verdict, number>;

/** From the bottom up. Stripes tell denials from the rest without their colour. */
const FILLS: [Verdict, string][] = [
  ["deny", "bg-[repeating-linear-gradient(135deg,var(--color-deny)_0_3px,var(--color-deny-soft)_3px_4px)]"],
  ["hold", "bg-hold"],
  ["allow", "bg-allow/45"],
];

const totalOf = ({ allow, hold, deny }: Counts): number => allow + hold + deny;
const inWords = ({ allow, hold, deny }: Counts): string => `${allow} allowed, ${hold} held, ${deny} denied`;
const clockTime = (time: string): string => new Date(time).toLocaleTimeString(undefined, { timeStyle: "short" });

export function CallCounts({ calls }: { calls: Counts }): ReactNode {
  return FILLS.toReversed().map(
    ([verdict]) =>
      calls[verdict] > 0 && (
        <VerdictBadge key={verdict} verdict={verdict} before={`${calls[verdict].toLocaleString("en")} `} />
      ),
  );
}

export function Activity({ minutes }: Pick<Overview, "minutes">): ReactNode {
  const sum = (verdict: Verdict): number => minutes.reduce((total, minute) => total + minute[verdict], 0);
  const hour = { allow: sum("allow"), hold: sum("hold"), deny: sum("deny") };
  const peak = Math.max(0, ...minutes.map(totalOf));
  return (
    <Section
      title="Calls in the last hour"
      aside={
        <span className="flex flex-wrap justify-end gap-1">
          <CallCounts calls={hour} />
        </span>
      }
    >
      {peak === 0 ? (
        <p className="card px-3 py-2.5 text-muted">No agent has made a call in the last hour.</p>
      ) : (
        <div className="card grid gap-1.5 px-3 py-2.5 text-xs text-muted">
          <p>Busiest minute: {count(peak, "call")}</p>
          <div
            role="img"
            aria-label={`Calls by minute. In all, ${inWords(hour)}.`}
            className="flex h-24 gap-px border-b md:gap-0.5"
          >
            {minutes.map((minute) => (
              <div
                key={minute.at}
                title={`${clockTime(minute.at)}: ${inWords(minute)}`}
                className="flex flex-1 flex-col-reverse hover:bg-hover"
              >
                {FILLS.map(
                  ([verdict, fill]) =>
                    minute[verdict] > 0 && (
                      <div
                        key={verdict}
                        className={`min-h-0.5 ${fill}`}
                        style={{ height: `${(minute[verdict] / peak) * 100}%` }}
                      />
                    ),
                )}
              </div>
            ))}
          </div>
          <p aria-hidden className="flex justify-between tabular-nums">
            {minutes.map(({ at }, index) => index % 15 === 0 && <span key={at}>{clockTime(at)}</span>)}
            <span>now</span>
          </p>
        </div>
      )}
    </Section>
  );
}
