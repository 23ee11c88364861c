import { type ReactNode, useState } from "react";
import { useCall, useMay } from "@/components/api/queries";
import { Arguments } from "@/components/calls/arguments";
import { StateBadge } from "@/components/calls/badges";
import { CallHeading } from "@/components/calls/call-heading";
import { Findings } from "@/components/calls/findings";
import { Reviews } from "@/components/calls/reviews";
import { DemoHint } from "@/components/onboarding/demo";
import { Inline } from "@/components/text/literal";
import { Button, KeyHint } from "@/components/ui/button";
import { Pending } from "@/components/ui/pending";
import { Pane } from "@/components/ui/pane";
import { Section } from "@/components/ui/section";
import { Countdown } from "@/components/ui/time";
import type { CallView } from "@/lib/contracts/calls";
import { EarlierSteps, Goal } from "./context";
import { DecisionBar } from "./decision-bar";
import { groundsOf } from "./grounds";
import type { Answer } from "./use-answer";
import type { Selection } from "./use-selection";

interface Props {
  id: string;
  /** Undefined when the call is not, or no longer, in the inbox. */
  held: CallView | undefined;
  othersWait: boolean;
  selection: Selection;
  answer: Answer;
}

function outcome({ state, reviews, reason }: CallView): ReactNode {
  const last = reviews.at(-1);
  if (state === "expired") return "Time ran out, so it was denied.";
  if (reason.code === "halted") return "A halt closed it.";
  if (reason.code === "vetoed") return "A veto closed it.";
  if (state === "cancelled") return "The agent withdrew it, or its task ended.";
  if (state === "denied") return "The policy denied it.";
  return (
    last &&
    state !== "held" && (
      <>
        <Inline text={last.email} /> {last.decision === "approve" ? "approved" : "denied"} it.
      </>
    )
  );
}

export function HoldCard({ id, held, othersWait, selection, answer }: Props): ReactNode {
  const mayDecide = useMay("approvals:decide");
  const [lastHeld, setLastHeld] = useState(held);
  if (held && held !== lastHeld) setLastHeld(held);
  const fetched = useCall(id, !held);
  const call = held ?? fetched.data ?? lastHeld;

  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      {!held && (call ?? fetched.error) && (
        <div
          role="status"
          className="flex shrink-0 items-center justify-between gap-3 border-b bg-info-soft px-4 py-2 text-info lg:px-6"
        >
          <p>
            <b className="font-semibold">This call is not waiting for an answer.</b> {call && outcome(call)}
          </p>
          <Button className="text-ink" onClick={() => selection.step(1)}>
            {othersWait ? "Next call" : "Dismiss"} <KeyHint>j</KeyHint>
          </Button>
        </div>
      )}
      {call ? (
        <>
          <div className="shrink-0 border-b px-4 py-3 lg:px-6">
            <CallHeading call={call} grounds={held && groundsOf(held)}>
              {held?.expiresAt ? (
                <Countdown until={held.expiresAt} />
              ) : (
                fetched.data && <StateBadge state={call.state} />
              )}
            </CallHeading>
          </div>
          <Pane label="Selected call" className="@container flex-1">
            <div className="grid grid-cols-1 gap-x-8 gap-y-5 p-4 lg:px-6 @5xl:grid-cols-[3fr_2fr]">
              <div className="grid min-w-0 grid-cols-1 content-start gap-5">
                {held && <DemoHint agent={call.agent} />}
                <Arguments call={call} />
                {call.findings.length > 0 && (
                  <Section title={call.quorum > 0 ? "Why it was held" : "Findings"}>
                    <Findings findings={call.findings} rootTaskId={call.rootTaskId} />
                  </Section>
                )}
                <Reviews call={call} />
              </div>
              <div className="grid min-w-0 grid-cols-1 content-start gap-5">
                <Goal call={call} />
                <EarlierSteps call={call} />
              </div>
            </div>
          </Pane>
          {mayDecide ? (
            <DecisionBar call={call} open={held !== undefined} selection={selection} answer={answer} />
          ) : (
            <p className="shrink-0 border-t bg-panel px-4 py-3 text-muted lg:px-6">
              You are a viewer. Only a reviewer or an admin can answer.
            </p>
          )}
        </>
      ) : (
        <Pending query={fetched} />
      )}
    </div>
  );
}
