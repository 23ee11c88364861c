import Link from "next/link";
import { type ReactNode, useState } from "react";
import { StateBadge } from "@/components/calls/badges";
import { traceOf } from "@/components/calls/links";
import { Inline, Literal } from "@/components/text/literal";
import { MORE } from "@/components/text/pager";
import { summarise } from "@/components/text/summary";
import { count } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import { Ago } from "@/components/ui/time";
import type { SideEffect, TreeReport } from "@/lib/contracts/brakes";
import { Row, Rows } from "./rows";

const FIRST_SHOWN = 3;

function Effect({
  effect: { callId, agent, tool, args, state, effects },
  rootTaskId,
}: {
  effect: SideEffect;
  rootTaskId: string;
}): ReactNode {
  return (
    <Row actions={<StateBadge state={state} />}>
      <p className="truncate font-mono text-xs">
        <Link prefetch={false} href={traceOf(rootTaskId, callId)} className="link font-semibold">
          <Inline text={tool} />
        </Link>{" "}
        <span className="text-muted">
          <Inline text={`by ${agent} · ${args ? summarise(args) : "open the call for its arguments"}`} />
        </span>
      </p>
      {effects?.[0] !== undefined && (
        <Literal text={effects.map((each) => (typeof each === "string" ? each : JSON.stringify(each))).join("; ")} />
      )}
    </Row>
  );
}

function SideEffects({ report: { sideEffects, sideEffectCount, rootTaskId } }: { report: TreeReport }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (sideEffectCount === 0) return <p className="text-muted">It had no side effects, so there is nothing to undo.</p>;
  const shown = isOpen ? sideEffects : sideEffects.slice(0, FIRST_SHOWN);
  return (
    <Section title="Side effects to undo" aside={`${count(sideEffectCount, "call")}, newest first`}>
      <Rows label="Side effects">
        {shown.map((effect) => (
          <Effect key={effect.callId} effect={effect} rootTaskId={rootTaskId} />
        ))}
      </Rows>
      {shown.length < sideEffects.length ? (
        <button type="button" className={`${MORE} justify-self-start`} onClick={() => setOpen(true)}>
          Show {sideEffects.length - shown.length} more
        </button>
      ) : (
        shown.length < sideEffectCount && (
          <p className="text-muted">The {count(sideEffectCount - shown.length, "earlier call")} are in the trace.</p>
        )
      )}
    </Section>
  );
}

export function Veto({ report }: { report: TreeReport }): ReactNode {
  if (!report.veto) return null;
  const { by, reason, at, confirmed } = report.veto;
  return (
    <>
      <h2 className="sr-only">Veto</h2>
      <Notice tone={confirmed ? "deny" : "hold"}>
        <p>
          <b className="font-semibold">
            <Inline text={confirmed ? `Vetoed by ${by}` : `${by} wants a veto`} />
          </b>{" "}
          <Ago time={at} />.{" "}
          {confirmed ? "Nothing more runs in this task." : "The task goes on until a second auditor agrees."}
        </p>
        <Literal text={reason} />
      </Notice>
      {confirmed && <SideEffects report={report} />}
    </>
  );
}
