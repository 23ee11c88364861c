import { type ReactNode, useMemo } from "react";
import { Inline } from "@/components/text/literal";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { DialogButton } from "@/components/ui/dialog-button";
import type { PolicyView } from "@/lib/contracts/policy-api";
import { mergeChanges } from "./changes";
import { Diff } from "./diff";
import { type Draft, draftOf, editable, storedDraft } from "./draft";

interface Props {
  draft: Draft;
  policy: PolicyView;
}

function Resolve({ draft, policy, onClose }: Props & { onClose: () => void }): ReactNode {
  const merged = useMemo(() => mergeChanges(draft.base.source, draft.source, editable(policy.source)), [draft, policy]);
  function rebase(source: string): void {
    const rebased = draftOf(policy, source);
    storedDraft.set(rebased && { ...rebased, notes: draft.notes });
  }
  return (
    <Dialog title={`What changed since version ${draft.base.version}`} onClose={onClose}>
      <div className="grid grid-cols-1 gap-4">
        <Diff before={draft.base.source} after={policy.source} />
        <p className="text-muted">
          {merged === undefined
            ? "These changes touch the same lines as yours. Copy what you need into your draft, then keep it."
            : "These changes can be added to your draft."}{" "}
          Nothing is saved yet.
        </p>
        <div className="flex flex-wrap justify-end gap-2">
          <Button onClick={() => rebase(draft.source)}>Keep only my draft</Button>
          {merged !== undefined && (
            <Button look="primary" onClick={() => rebase(merged)}>
              Keep both
            </Button>
          )}
        </div>
      </div>
    </Dialog>
  );
}

export function Conflict({ draft, policy }: Props): ReactNode {
  return (
    <div className="flex shrink-0 flex-wrap items-center justify-between gap-2 border-b bg-hold-soft px-4 py-2">
      <p role="alert" className="text-hold">
        <b className="font-semibold">
          <Inline text={policy.author} /> saved version {policy.version} while you were editing.
        </b>{" "}
        Your draft is kept. Compare the two before you save.
      </p>
      <DialogButton dialog={(close) => <Resolve key={policy.version} draft={draft} policy={policy} onClose={close} />}>
        Compare
      </DialogButton>
    </div>
  );
}
