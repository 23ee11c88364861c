import { type ReactNode, useDeferredValue, useState } from "react";
import { useMay } from "@/components/api/queries";
import { Literal } from "@/components/text/literal";
import { Notice } from "@/components/ui/notice";
import { Pane } from "@/components/ui/pane";
import type { PolicyView } from "@/lib/contracts/policy-api";
import { Diff } from "./diff";
import type { Draft } from "./draft";
import { Preview } from "./preview";
import { TryCall } from "./try-call";

const VIEWS = ["Try a call", "Changes", "Preview"] as const;

function Changes({ draft }: { draft: Draft | null }): ReactNode {
  if (!draft)
    return <p className="text-muted">The editor holds the policy in force. What you change is listed here.</p>;
  return (
    <div className="grid grid-cols-1 gap-3">
      {draft.notes && (
        <Notice tone="info">
          <b className="font-semibold">Check each change before you save.</b>
          <ul className="mt-1 list-disc pl-4">
            {draft.notes.map((note, index) => (
              <li key={index}>
                <Literal text={note} />
              </li>
            ))}
          </ul>
        </Notice>
      )}
      <Diff before={draft.base.source} after={draft.source} />
    </div>
  );
}

export function SidePanel({ policy, draft }: { policy: PolicyView; draft: Draft | null }): ReactNode {
  const mayEdit = useMay("policy:write");
  const [view, setView] = useState<(typeof VIEWS)[number]>(draft?.notes ? "Changes" : "Try a call");
  const settledDraft = useDeferredValue(draft);
  return (
    <div className="flex shrink-0 flex-col max-lg:border-t lg:w-[42%] lg:max-w-xl lg:border-l">
      <div className="flex shrink-0 gap-1 border-b px-2 py-1.5">
        {VIEWS.slice(0, mayEdit ? undefined : 1).map((name) => (
          <button
            key={name}
            type="button"
            aria-pressed={view === name}
            onClick={() => setView(name)}
            className="h-7 rounded-md px-2 font-medium text-muted hover:text-ink aria-pressed:bg-chosen aria-pressed:text-ink"
          >
            {name}
          </button>
        ))}
      </div>
      <Pane label={view} className="p-4 lg:flex-1">
        <h2 className="sr-only">{view}</h2>
        <div hidden={view !== "Try a call"}>
          <TryCall policy={policy} draftSource={draft?.source} />
        </div>
        {view === "Changes" && <Changes draft={settledDraft} />}
        <div hidden={view !== "Preview"}>
          <Preview draftSource={draft?.source} />
        </div>
      </Pane>
    </div>
  );
}
