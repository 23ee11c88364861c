"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { holdsQuery } from "@/components/live/holds";
import { EmptyInbox } from "@/components/onboarding/empty-inbox";
import { PageHeader } from "@/components/shell/page-header";
import { Inline } from "@/components/text/literal";
import { spelledOut } from "@/components/text/marks";
import { count } from "@/components/ui/format";
import { Pending } from "@/components/ui/pending";
import { byId, ROW, VirtualList } from "@/components/ui/virtual-list";
import type { CallView } from "@/lib/contracts/calls";
import { HoldCard } from "./hold-card";
import { HoldRow } from "./hold-row";
import { KeyHelp } from "./key-help";
import { useKeys } from "./keys";
import { LastAnswer } from "./last-answer";
import { useAnswer } from "./use-answer";
import { useSelection } from "./use-selection";

const NONE: CallView[] = [];

export function Inbox(): ReactNode {
  const query = useQuery(holdsQuery);
  const holds = query.data ?? NONE;
  const selection = useSelection(holds);
  const { answer, last } = useAnswer(selection.leave);
  useKeys({ j: () => selection.step(1), k: () => selection.step(-1) });
  const held = holds.find(({ id }) => id === selection.id);

  return (
    <>
      <PageHeader title="Inbox">
        <div role="status" className="min-w-0 max-sm:max-w-[75%]">
          {last && !last.error && <LastAnswer key={`${last.call.id} ${last.decision}`} {...last} />}
        </div>
        <KeyHelp />
      </PageHeader>
      <div aria-live="polite" className="sr-only">
        <p>{query.data && `${count(holds.length, "call")} waiting.`}</p>
        <p>{held && spelledOut(`Selected: ${held.tool}, asked by ${held.agent}.`)}</p>
      </div>
      {last?.error && (
        <p role="alert" className="shrink-0 border-b bg-deny-soft px-4 py-2 text-deny">
          Your answer to <Inline text={last.call.tool} /> did not go through. <Inline text={last.error.message} />
        </p>
      )}
      <div className="flex min-h-0 flex-1 max-lg:flex-col">
        {holds.length > 0 && (
          <div className="flex shrink-0 flex-col max-lg:max-h-32 max-lg:border-b-4 lg:w-80 lg:border-r">
            <VirtualList label="Held calls" items={holds} keyOf={byId} rowHeight={77} activeKey={selection.id}>
              {(call) => (
                <button
                  type="button"
                  className={`${ROW} block`}
                  aria-current={call === held}
                  onClick={() => selection.choose(call.id)}
                >
                  <HoldRow call={call} />
                </button>
              )}
            </VirtualList>
          </div>
        )}
        {!query.data && <Pending query={query} />}
        {query.data && selection.id === null && <EmptyInbox />}
        {query.data && selection.id !== null && (
          <HoldCard
            key={selection.id}
            id={selection.id}
            held={held}
            othersWait={holds.length > 0}
            selection={selection}
            answer={answer}
          />
        )}
      </div>
    </>
  );
}
