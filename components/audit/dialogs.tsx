import Link from "next/link";
import type { ReactNode } from "react";
import { send } from "@/components/api/request";
import { traceOf } from "@/components/calls/links";
import { Inline } from "@/components/text/literal";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Dialog, FormDialog } from "@/components/ui/dialog";
import { CodeField, Field, type Fields, onFields } from "@/components/ui/form";
import { count, fullTime } from "@/components/ui/format";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import type { Page } from "@/lib/contracts/common";
import type { SecretPlace } from "@/lib/contracts/secrets";
import { download, useRecorded } from "./downloads";

const MAX_PLACES = 1000;

const PLACES: Record<string, string> = {
  "Call.args": "A call's arguments",
  "Call.explanation": "A call's findings",
  "Outcome.report": "A call's result",
  "Message.text": "A goal or message",
  "Task.title": "A task's title",
  "Task.attributes": "A task's attributes",
  "PolicyVersion.source": "The policy",
};

async function search(secret: string): Promise<Page<SecretPlace>> {
  const items: SecretPlace[] = [];
  for (let cursor: string | undefined; ;) {
    const page = await send<Page<SecretPlace>>("POST", "/v1/audit/secret-search", { secret, cursor });
    items.push(...page.items);
    if (!page.nextCursor || items.length >= MAX_PLACES) return { items, nextCursor: page.nextCursor };
    cursor = page.nextCursor;
  }
}

function Places({ found: { items, nextCursor } }: { found: Page<SecretPlace> }): ReactNode {
  return (
    <>
      <Notice tone={items.length > 0 ? "hold" : "allow"}>
        {items.length > 0 ? `Found in ${count(items.length, "place")}.` : "It appears nowhere in what is stored."}
        {nextCursor && " There are more: haltline audit find-secret lists them all."}
      </Notice>
      {items.length > 0 && (
        <ul aria-label="Places" tabIndex={0} className="max-h-64 overflow-y-auto">
          {items.map(({ place, id, rootTaskId, callId, at, masked }) => (
            <li key={place + id} className="flex flex-wrap items-center gap-2 border-b py-1.5">
              <span className="mr-auto">
                {rootTaskId ? (
                  <Link className="underline" href={traceOf(rootTaskId, callId ?? undefined)}>
                    {PLACES[place] ?? place}
                  </Link>
                ) : (
                  <Inline text={`${PLACES[place] ?? place} ${id}`} />
                )}
              </span>
              {at && <span className="text-xs text-muted">{fullTime(at)}</span>}
              <Badge tone={masked ? "neutral" : "deny"}>{masked ? "masked" : "not masked"}</Badge>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

export function FindSecret({ onClose }: { onClose: () => void }): ReactNode {
  const { mutate, isPending, data, error } = useRecorded(search);
  return (
    <Dialog title="Find a secret" onClose={onClose}>
      <form className="grid gap-4" onSubmit={onFields((fields) => mutate(fields("secret")))}>
        <CodeField
          name="secret"
          label="Secret"
          rows={3}
          required
          autoComplete="off"
          hint="It is not stored. The log records its fingerprint, and that you searched."
        />
        <div className="flex justify-end">
          <Button type="submit" look="primary" disabled={isPending}>
            {isPending ? "Searching…" : "Search"}
          </Button>
        </div>
        <ErrorNotice error={error} />
        {data && <Places found={data} />}
      </form>
    </Dialog>
  );
}

export function MakeReport({ onClose }: { onClose: () => void }): ReactNode {
  const change = useRecorded((fields: Fields) => {
    const scope = Object.fromEntries(
      ["from", "to", "user", "task"].map((name) => [name, fields(name).trim() || undefined]),
    );
    return download("/v1/audit/report", "report", "html", scope);
  });
  return (
    <FormDialog title="Report for an auditor" action="Download report" change={change} onClose={onClose}>
      <p className="text-muted">
        One printable page: the policy in force, who approved what, and what they saw. Every field may stay empty.
      </p>
      <div className="grid grid-cols-2 gap-4">
        <Field name="from" type="date" label="First day (UTC)" />
        <Field name="to" type="date" label="Last day (UTC)" />
      </div>
      <Field name="user" label="User" />
      <Field name="task" label="Task id" />
    </FormDialog>
  );
}
