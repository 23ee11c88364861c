import { useMutation } from "@tanstack/react-query";
import { Eye } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { editPolicy } from "@/components/api/edit-policy";
import { useChange } from "@/components/api/refresh";
import { get } from "@/components/api/request";
import { serverNow, useClock } from "@/components/live/clock";
import { draftOf, storedDraft } from "@/components/policy/draft";
import { Inline } from "@/components/text/literal";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/dialog";
import { DialogButton } from "@/components/ui/dialog-button";
import { type Fields, SelectField } from "@/components/ui/form";
import { count } from "@/components/ui/format";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import type { AgentView } from "@/lib/contracts/agents";
import type { ObservedDraft, PolicyView } from "@/lib/contracts/policy-api";

const MINUTES = { "15 minutes": 15, "1 hour": 60, "8 hours": 480, "1 day": 1440, "7 days": 10_080 };

const untilPath = (name: string): string[] => ["agents", name, "observeUntil"];

export const useObserved = ({ observeUntil }: AgentView): boolean =>
  useClock((nowMs) => observeUntil !== null && nowMs < Date.parse(observeUntil));

function StartObserving({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const start = useChange("policy", (field: Fields) => {
    const value = new Date(serverNow() + Number(field("minutes")) * 60_000).toISOString();
    return editPolicy([{ op: "set", path: untilPath(name), value }]);
  });
  return (
    <FormDialog
      title={
        <>
          Observe <Inline text={name} />
        </>
      }
      action="Start observing"
      change={start}
      onClose={onClose}
    >
      <Notice tone="hold">
        Its calls will run unguarded, but for blocked tools and what its user or task may not use. The verdicts that
        they would have got are recorded, to draft a policy from.
      </Notice>
      <SelectField label="For" name="minutes" defaultValue={60}>
        {Object.entries(MINUTES).map(([words, minutes]) => (
          <option key={words} value={minutes}>
            {words}
          </option>
        ))}
      </SelectField>
    </FormDialog>
  );
}

export function ObserveSwitch({ agent }: { agent: AgentView }): ReactNode {
  const stop = useChange("policy", () => editPolicy([{ op: "remove", path: untilPath(agent.name) }]));
  if (!useObserved(agent))
    return (
      <DialogButton dialog={(close) => <StartObserving name={agent.name} onClose={close} />}>
        <Eye size={13} />
        Observe
      </DialogButton>
    );
  return (
    <>
      <Button disabled={stop.isPending} onClick={() => stop.mutate()}>
        Stop observing
      </Button>
      <ErrorNotice error={stop.error} />
    </>
  );
}

export function DraftPolicy({ agent }: { agent: AgentView }): ReactNode {
  const router = useRouter();
  const unsaved = storedDraft.useValue();
  const draft = useMutation({
    mutationFn: async () => {
      if (unsaved) throw new Error("The policy editor has an unsaved draft. Save or discard it first.");
      // The base comes first: a save in between then shows as a conflict, and is not overwritten.
      const base = await get<PolicyView>("/v1/policy");
      const { source, calls, notes } = await get<ObservedDraft>("/v1/policy/observed", { agent: agent.name });
      const drafted = draftOf(base, source);
      if (!drafted)
        throw new Error(
          `There is nothing to add: ${calls > 0 ? "the policy covers what it did" : "no call of this agent has been observed"}.`,
        );
      storedDraft.set({ ...drafted, notes: [`Drafted from ${count(calls, "call")} of ${agent.name}.`, ...notes] });
      router.push("/policy");
    },
  });
  return (
    <>
      <Button disabled={draft.isPending} onClick={() => draft.mutate()}>
        Draft a policy
      </Button>
      <ErrorNotice error={draft.error} />
    </>
  );
}
