import clsx from "clsx";
import { ArrowLeftRight, CornerDownRight, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { treeKey, usePaged } from "@/components/api/queries";
import { StateBadge, VerdictBadge } from "@/components/calls/badges";
import { ArgumentSummary } from "@/components/calls/steps";
import { Inline } from "@/components/text/literal";
import { Button } from "@/components/ui/button";
import { Empty } from "@/components/ui/empty";
import { Pending } from "@/components/ui/pending";
import { Ago } from "@/components/ui/time";
import { setUrlParams, useUrlParam } from "@/components/ui/url";
import { byId, ROW, VirtualList } from "@/components/ui/virtual-list";
import type { CallView } from "@/lib/contracts/calls";
import { CallDetail } from "./call-detail";
import { CallFilters, clearFilters, useCallFilter } from "./call-filters";
import { FlagBadges } from "./flags";

function CallRow({ call, selected, showAgent }: { call: CallView; selected: boolean; showAgent: boolean }): ReactNode {
  const reason = call.wouldBe?.reason ?? call.reason;
  return (
    <button
      type="button"
      aria-current={selected}
      onClick={() => setUrlParams({ call: call.id })}
      className={`${ROW} flex items-center gap-3 py-1.5`}
    >
      <span className="flex w-21 shrink-0">
        <StateBadge state={call.state} />
      </span>
      <span className="min-w-0 flex-1">
        <span className="flex flex-wrap items-center gap-x-2 text-xs leading-5">
          {call.taskId !== call.rootTaskId && (
            <CornerDownRight size={12} role="img" aria-label="in a sub-task" className="shrink-0 text-muted" />
          )}
          <span className="truncate font-mono font-semibold">
            <Inline text={call.tool} />
          </span>
          {(showAgent || call.taskId !== call.rootTaskId) && (
            <span className="shrink-9 truncate text-muted @max-md:sr-only">
              <Inline text={call.agent} />
            </span>
          )}
          <FlagBadges flags={call.flags} />
          {call.wouldBe && <VerdictBadge verdict={call.wouldBe.verdict} before="would " />}
          {reason.code !== "tier" && (
            <span className="shrink-0 rounded border px-1 font-mono text-[11px] leading-4 text-muted">
              {reason.code}
            </span>
          )}
        </span>
        <ArgumentSummary call={call} />
      </span>
      <span className="text-xs">
        <Ago time={call.createdAt} />
      </span>
    </button>
  );
}

function NoCalls({ filtered }: { filtered: boolean }): ReactNode {
  if (!filtered)
    return (
      <Empty icon={ArrowLeftRight} title="No calls yet">
        Each call appears here as an agent asks for it.
      </Empty>
    );
  const clear = <Button onClick={clearFilters}>Clear the filters</Button>;
  return (
    <Empty icon={SearchX} title="No call matches" action={clear}>
      Try other words, or fewer filters.
    </Empty>
  );
}

/** One task tree's calls in order or, with no task, everyone's from the newest. The chosen call opens beside them. */
export function CallBrowser({ task }: { task: string | null }): ReactNode {
  const [filter, selectedId] = [useCallFilter(), useUrlParam("call")];
  const paged = usePaged<CallView>(treeKey(task), "/v1/calls", { ...filter, task, order: task ? "oldest" : "newest" });
  const calls = paged.items;
  return (
    <>
      <CallFilters task={task} />
      <div className="flex min-h-0 flex-1">
        <div className={clsx("@container flex min-w-0 flex-1 flex-col", selectedId && "max-lg:hidden")}>
          {(!calls || paged.error || (calls.length === 0 && paged.hasMore)) && <Pending query={paged} />}
          {calls?.length === 0 && !paged.hasMore ? (
            <NoCalls filtered={Object.keys(filter).length > 0} />
          ) : (
            calls && (
              <VirtualList
                label="Calls"
                items={calls}
                keyOf={byId}
                rowHeight={53}
                activeKey={selectedId}
                loadMore={paged.loadMore}
              >
                {(call) => <CallRow call={call} selected={call.id === selectedId} showAgent={!task} />}
              </VirtualList>
            )
          )}
        </div>
        {selectedId && (calls ?? paged.error) && (
          <CallDetail key={selectedId} id={selectedId} listed={calls?.find(({ id }) => id === selectedId)} />
        )}
      </div>
    </>
  );
}
