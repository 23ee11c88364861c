import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { treeKey, useMay, usePaged, useTask } from "@/components/api/queries";
import { refresh } from "@/components/api/refresh";
import { ApiError, request } from "@/components/api/request";
import { JsonView } from "@/components/text/json-view";
import { Inline } from "@/components/text/literal";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/dialog";
import { DialogButton } from "@/components/ui/dialog-button";
import { CodeField, Field, type Fields } from "@/components/ui/form";
import { Pending } from "@/components/ui/pending";
import { Ago } from "@/components/ui/time";
import type { ContextEntryView } from "@/lib/contracts/sharing";

const contextKey = (rootTaskId: string): unknown[] => treeKey(rootTaskId, "context");

/** The text goes as it was typed: parsing it here would round long numbers, which the server refuses to do. */
function bodyOf(text: string): string {
  try {
    JSON.parse(text);
  } catch {
    throw new Error('The value must be JSON, such as 2, true or "some text" with its quotes.');
  }
  return `{"value":${text}}`;
}

interface EditProps {
  rootTaskId: string;
  /** Without it, a key is added. */
  entry?: ContextEntryView;
  onClose: () => void;
}

function EditValue({ rootTaskId, entry: live, onClose }: EditProps): ReactNode {
  // The version that the person saw, so that a write which arrives meanwhile is not overwritten unseen.
  const [entry] = useState(live);
  const client = useQueryClient();
  const save = useMutation({
    mutationFn(field: Fields) {
      const path = [entry?.region ?? field("region"), entry?.key ?? field("key")].map(encodeURIComponent).join("/");
      return request(`/v1/tasks/${rootTaskId}/context/${path}`, {
        method: "PUT",
        headers: {
          "content-type": "application/json",
          ...(entry ? { "if-match": `"${entry.version}"` } : { "if-none-match": "*" }),
        },
        body: bodyOf(field("value")),
      }).catch((error: unknown) => {
        if (!(error instanceof ApiError) || error.status !== 412) throw error;
        throw new Error("Someone else has written this key. Close this to see its value, then edit that.");
      });
    },
    onSuccess: () => refresh(client, { queryKey: contextKey(rootTaskId) }),
  });
  return (
    <FormDialog
      title={
        entry ? (
          <>
            Change <Inline text={`${entry.region}/${entry.key}`} />
          </>
        ) : (
          "Add a key"
        )
      }
      action="Save"
      change={save}
      onClose={onClose}
    >
      {!entry && (
        <div className="grid grid-cols-2 gap-4">
          <Field label="Region" name="region" required />
          <Field label="Key" name="key" required />
        </div>
      )}
      <CodeField
        label="Value"
        name="value"
        rows={6}
        required
        defaultValue={entry && !entry.masked ? JSON.stringify(entry.value, null, 2) : ""}
        hint={
          entry?.masked
            ? "JSON. The present value holds a secret, so give the new one whole."
            : "JSON. It holds for this task tree only."
        }
      />
    </FormDialog>
  );
}

/** A tree's shared context, live. A tree that has none shows nothing. */
export function ContextPanel({ rootTaskId }: { rootTaskId: string }): ReactNode {
  const context = usePaged<ContextEntryView>(contextKey(rootTaskId), `/v1/tasks/${rootTaskId}/context`, { limit: 20 });
  const isOpen = useTask(rootTaskId).data?.endedAt === null;
  const mayEdit = useMay("context:write") && isOpen;
  if (!context.items) return context.error && <Pending query={context} />;
  if (context.items.length === 0) return null;
  const editButton = (label: string, entry?: ContextEntryView): ReactNode => (
    <DialogButton
      look="quiet"
      className="h-6!"
      aria-label={entry && `${label} ${entry.region}/${entry.key}`}
      dialog={(close) => <EditValue rootTaskId={rootTaskId} entry={entry} onClose={close} />}
    >
      {label}
    </DialogButton>
  );
  return (
    <div role="group" aria-label="Shared context" className="grid min-w-0 grid-cols-1 content-start gap-1.5">
      <div className="flex items-baseline justify-between text-xs text-muted">
        <h2 className="font-medium">Shared context</h2>
        {mayEdit && editButton("Add a key")}
      </div>
      <ul aria-label="Shared context" className="grid grid-cols-1 gap-2.5">
        {context.items.map((entry) => (
          <li key={`${entry.region}\n${entry.key}`} className="grid grid-cols-1 gap-1">
            <div className="flex min-h-6 flex-wrap items-center gap-x-2 text-xs">
              <span className="min-w-0 font-mono font-medium">
                <Inline text={`${entry.region}/${entry.key}`} />
              </span>
              {entry.personOnly && <Badge tone="info">person only</Badge>}
              {entry.appendOnly && <Badge>append-only</Badge>}
              <span className="mr-auto min-w-0 text-muted">
                {entry.at ? (
                  <>
                    version {entry.version} by <Inline text={entry.by} />, <Ago time={entry.at} />
                  </>
                ) : (
                  "from the policy"
                )}
              </span>
              {mayEdit && !entry.appendOnly && editButton("Change", entry)}
            </div>
            <JsonView value={entry.value} />
          </li>
        ))}
      </ul>
      {context.hasMore && <Button onClick={context.loadMore}>Show more</Button>}
    </div>
  );
}
