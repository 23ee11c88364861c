import { OctagonPause } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { usePolicy } from "@/components/api/queries";
import { send } from "@/components/api/request";
import { traceOf } from "@/components/calls/links";
import { Inline, Literal } from "@/components/text/literal";
import { Field, SelectField } from "@/components/ui/form";
import { Options } from "@/components/ui/options";
import { Ago } from "@/components/ui/time";
import type { HaltView } from "@/lib/contracts/brakes";
import { BrakeButton } from "./brake-button";
import { useHalts } from "./queries";
import { Row, Rows } from "./rows";

type Subject = Pick<HaltView, "scope" | "target">;

/** The end of an id, since its start is a time that many share. */
export const shortId = (id: string): string => `…${id.slice(-8)}`;

export const subjectOf = ({ scope, target }: Subject): string =>
  target === null ? "everything" : `the ${scope} ${scope === "task" ? shortId(target) : target}`;

const REACH: Record<Subject["scope"], string> = {
  all: "Every agent's next call is denied.",
  agent: "Its next call is denied in every task, and those of the sub-tasks that it delegated.",
  tool: "Every agent's next call to it is denied.",
  task: "Its next call is denied, and those of its sub-tasks.",
};

function HaltFields({ scope }: Pick<Subject, "scope">): ReactNode {
  return (
    <>
      <p className="text-muted">
        {REACH[scope]} Calls that wait for approval are closed, and a call that is already running is not interrupted.
        Only an admin can lift a halt.
      </p>
      <Field label="Note (optional)" name="note" maxLength={4000} hint="For your team. Agents do not see it." />
    </>
  );
}

const postHalt = (scope: Subject["scope"], id: string | null, note: string): Promise<unknown> =>
  send("POST", "/v1/halts", { scope, id: id ?? undefined, note: note.trim() || undefined });

/** It is gone while that very halt is in force. */
export function HaltButton({ scope, target, label }: Subject & { label?: string }): ReactNode {
  if (useHalts().data?.some((halt) => halt.scope === scope && halt.target === target)) return null;
  const subject = subjectOf({ scope, target });
  return (
    <BrakeButton
      needs="brakes:set"
      danger
      label={
        <>
          <OctagonPause size={14} />
          {label ?? "Halt"}
        </>
      }
      name={label ? undefined : `Halt ${subject}`}
      title={<Inline text={`Halt ${subject}?`} />}
      action="Halt now"
      send={(fields) => postHalt(scope, target, fields("note"))}
    >
      <HaltFields scope={scope} />
    </BrakeButton>
  );
}

function ToolChoice(): ReactNode {
  const tools = Object.keys(usePolicy().data?.document.tools ?? {}).sort();
  return (
    <SelectField label="Tool" name="tool" required defaultValue="">
      <option value="">Choose a tool</option>
      <Options values={tools} />
    </SelectField>
  );
}

export function HaltToolButton(): ReactNode {
  return (
    <BrakeButton
      needs="brakes:set"
      danger
      label="Halt a tool"
      title="Halt a tool"
      action="Halt now"
      send={(fields) => postHalt("tool", fields("tool"), fields("note"))}
    >
      <ToolChoice />
      <HaltFields scope="tool" />
    </BrakeButton>
  );
}

export function HaltList({ halts }: { halts: HaltView[] }): ReactNode {
  return (
    <Rows label="Halts">
      {halts.map((halt) => {
        const subject = subjectOf(halt);
        const words = <Inline text={subject.replace(/^./, (first) => first.toUpperCase())} />;
        return (
          <Row
            key={halt.id}
            actions={
              <BrakeButton
                needs="brakes:release"
                label="Lift"
                name={`Lift the halt of ${subject}`}
                title={<Inline text={`Lift the halt of ${subject}?`} />}
                action="Lift the halt"
                send={() => send("DELETE", `/v1/halts/${halt.id}`)}
              >
                <p className="text-muted">
                  Calls are judged by the policy again. Those that the halt closed stay closed.
                </p>
              </BrakeButton>
            }
          >
            <p className="font-medium">
              {halt.scope === "task" ? (
                <Link prefetch={false} href={traceOf(halt.target as string)} className="link">
                  {words}
                </Link>
              ) : (
                words
              )}
            </p>
            <p className="text-xs text-muted">
              Halted by <Inline text={halt.by} />, <Ago time={halt.createdAt} />
            </p>
            {halt.note && <Literal text={halt.note} />}
          </Row>
        );
      })}
    </Rows>
  );
}
