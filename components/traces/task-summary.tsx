import type { ReactNode } from "react";
import { TreeReportPanel } from "@/components/overview/tree-report";
import { ContextPanel } from "@/components/sharing/context-panel";
import { Literal } from "@/components/text/literal";
import { fullTime } from "@/components/ui/format";
import { Pane } from "@/components/ui/pane";
import { Ago } from "@/components/ui/time";
import { useUrlParam } from "@/components/ui/url";
import type { TaskDetail } from "@/lib/contracts/tasks";
import { TaskOwner } from "./task-owner";
import { VerdictCounts } from "./verdict-counts";

export function TaskSummary({ task }: { task: TaskDetail }): ReactNode {
  // An open step needs the room.
  const isBrief = useUrlParam("call") !== null;
  return (
    <Pane label="Task" className="grid max-h-[45dvh] shrink-0 grid-cols-1 gap-1 border-b bg-panel px-4 py-3">
      <div className="flex flex-wrap items-start justify-between gap-x-6 gap-y-1">
        <p className="min-w-0 flex-1 basis-80 text-[14px] font-medium">
          {task.goal ? <Literal text={task.goal} /> : "No goal given"}
        </p>
        <VerdictCounts task={task} />
      </div>
      <p className="text-xs text-muted">
        <TaskOwner task={task} /> · started {fullTime(task.createdAt)} ·{" "}
        {task.endedAt ? (
          <>
            ended <Ago time={task.endedAt} />
          </>
        ) : (
          "open"
        )}
      </p>
      {!isBrief && (
        <div className="mt-1 grid grid-cols-1 gap-3">
          <TreeReportPanel rootTaskId={task.id} />
          <ContextPanel rootTaskId={task.id} />
        </div>
      )}
    </Pane>
  );
}
