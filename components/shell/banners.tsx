import { Eye, OctagonPause, WifiOff } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { useAgents } from "@/components/api/queries";
import { useClock } from "@/components/live/clock";
import { subjectOf } from "@/components/overview/halts";
import { useHalts } from "@/components/overview/queries";
import { Inline } from "@/components/text/literal";
import { fullTime } from "@/components/ui/format";

const BANNER = "flex shrink-0 items-start gap-2 border-b px-4 py-2 *:first:mt-0.75 *:first:shrink-0";

export function ConnectionLost(): ReactNode {
  return (
    <div role="alert" className={`${BANNER} bg-deny-soft text-deny`}>
      <WifiOff size={14} />
      <p>
        <b className="font-semibold">Connection lost.</b> What you see may be out of date. The console keeps trying and
        will catch up; if this lasts, check the server and your network.
      </p>
    </div>
  );
}

const NAMED_HALTS = 3;

export function HaltBanner(): ReactNode {
  const halts = useHalts().data ?? [];
  if (halts.length === 0) return null;
  const subjects = halts.slice(0, NAMED_HALTS).map(subjectOf);
  if (halts.length > NAMED_HALTS) subjects.push(`${halts.length - NAMED_HALTS} more`);
  const isTotal = halts.some(({ scope }) => scope === "all");
  return (
    <div role="alert" className={`${BANNER} bg-deny-soft text-deny`}>
      <OctagonPause size={14} />
      <p>
        <b className="font-semibold">{isTotal ? "Everything is halted:" : "Halted:"}</b>{" "}
        {isTotal ? "no agent's call runs" : <Inline text={new Intl.ListFormat("en").format(subjects)} />}.{" "}
        <Link href="/overview" className="whitespace-nowrap underline underline-offset-2">
          See halts
        </Link>
      </p>
    </div>
  );
}

function Observed({ agent, until }: { agent: string; until: string }): ReactNode {
  if (useClock((nowMs) => nowMs >= Date.parse(until))) return null;
  return (
    <div role="status" className={`${BANNER} bg-hold-soft text-hold`}>
      <Eye size={14} />
      <p>
        <b className="font-semibold">
          <Inline text={agent} /> is in observe mode
        </b>{" "}
        until {fullTime(until)}: calls that the policy would hold or deny are running.{" "}
        <Link href="/agents" className="underline underline-offset-2">
          See agents
        </Link>
      </p>
    </div>
  );
}

export function ObserveBanners(): ReactNode {
  return useAgents().data?.map(
    ({ name, observeUntil }) => observeUntil && <Observed key={name} agent={name} until={observeUntil} />,
  );
}
