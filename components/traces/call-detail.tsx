import { X } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { Fragment, type ReactNode } from "react";
import { useCall } from "@/components/api/queries";
import { Arguments } from "@/components/calls/arguments";
import { StateBadge, VerdictBadge } from "@/components/calls/badges";
import { CallHeading } from "@/components/calls/call-heading";
import { Findings, ReasonLine } from "@/components/calls/findings";
import { traceOf } from "@/components/calls/links";
import { Reviews } from "@/components/calls/reviews";
import { Inline } from "@/components/text/literal";
import { Button, buttonClass } from "@/components/ui/button";
import { fullTime } from "@/components/ui/format";
import { Pending } from "@/components/ui/pending";
import { Pane } from "@/components/ui/pane";
import { Section } from "@/components/ui/section";
import { setUrlParams } from "@/components/ui/url";
import type { CallView } from "@/lib/contracts/calls";
import { ResetAttempts } from "./reset-attempts";
import { Result } from "./result";
import { timingWords } from "./timing";

function Facts({ call }: { call: CallView }): ReactNode {
  const inTrace = usePathname() === traceOf(call.rootTaskId);
  const facts = {
    Asked: fullTime(call.createdAt),
    Time: timingWords(call),
    Policy: (
      <Link prefetch={false} href={`/policy/versions?version=${call.policyVersion}`} className="link">
        Version {call.policyVersion}
      </Link>
    ),
    Task: !inTrace && (
      <Link prefetch={false} href={traceOf(call.rootTaskId, call.id)} className="link">
        Open the trace
      </Link>
    ),
    Id: <code>{call.id}</code>,
    "Agent's own id": call.callId && (
      <code>
        <Inline text={call.callId} />
      </code>
    ),
  };
  return (
    <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-4 gap-y-1 border-t pt-4 text-xs leading-5">
      {Object.entries(facts).map(
        ([name, fact]) =>
          fact && (
            <Fragment key={name}>
              <dt className="text-muted">{name}</dt>
              <dd className="wrap-anywhere">{fact}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}

function Verdict({ call }: { call: CallView }): ReactNode {
  const { reason, findings, wouldBe } = call;
  const amongFindings = findings.some(({ message }) => message === reason.message);
  return (
    <>
      <Section title="Why">
        {!amongFindings && <ReasonLine reason={reason} />}
        {wouldBe && (
          <p>
            Outside observe mode: <VerdictBadge verdict={wouldBe.verdict} before="would " />
          </p>
        )}
        {wouldBe && findings.length === 0 && <ReasonLine reason={wouldBe.reason} />}
        {findings.length > 0 && <Findings findings={findings} rootTaskId={call.rootTaskId} />}
      </Section>
      {call.state === "held" && (
        <Link href={`/?call=${call.id}`} className={`${buttonClass("primary")} justify-self-start`}>
          Open in the inbox
        </Link>
      )}
      {(reason.code === "attempt_cap" || reason.code === "repeating") && (
        <ResetAttempts taskId={call.rootTaskId} tool={call.tool} />
      )}
    </>
  );
}

/** `listed` is the call as the list beside it has it. A link may name a call that the list has not reached. */
export function CallDetail({ id, listed }: { id: string; listed: CallView | undefined }): ReactNode {
  const fetched = useCall(id, !listed);
  const call = listed ?? fetched.data;
  const close = (
    <Button look="quiet" aria-label="Close the call" onClick={() => setUrlParams({ call: null })}>
      <X size={14} />
    </Button>
  );
  return (
    <Pane label="Selected call" className="flex-1 lg:border-l">
      {call ? (
        <div className="grid grid-cols-1 gap-5 px-4 py-3">
          <CallHeading call={call}>
            <StateBadge state={call.state} />
            {close}
          </CallHeading>
          <Verdict call={call} />
          <Reviews call={call} />
          <Arguments call={call} />
          <Result call={call} />
          <Facts call={call} />
        </div>
      ) : (
        <div className="flex items-start p-3">
          <Pending query={fetched} />
          {close}
        </div>
      )}
    </Pane>
  );
}
