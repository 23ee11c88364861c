import { CornerDownRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { JsonView } from "@/components/text/json-view";
import { Inline, Literal } from "@/components/text/literal";
import { Pager } from "@/components/text/pager";
import { count, fullTime } from "@/components/ui/format";
import { Pane } from "@/components/ui/pane";
import { Ago } from "@/components/ui/time";
import type { TaskDetail, TaskView } from "@/lib/contracts/tasks";
import { TaskOwner } from "./task-owner";
import { VerdictCounts } from "./verdict-counts";

const PER_PAGE = 20;

/** Each sub-task after its parent, with its depth below the root. */
function inTreeOrder({ id, subTasks }: TaskDetail): { task: TaskView; depth: number }[] {
  const children = new Map([id, ...subTasks.map((task) => task.id)].map((parentId) => [parentId, [] as TaskView[]]));
  for (const task of subTasks) children.get(task.parentTaskId ?? id)?.push(task);
  const below = (parentId: string, depth: number): { task: TaskView; depth: number }[] =>
    (children.get(parentId) ?? []).flatMap((task) => [{ task, depth }, ...below(task.id, depth + 1)]);
  return below(id, 0);
}

function Fold<Item>({
  noun,
  items,
  children,
}: {
  noun: string;
  items: Item[];
  children: (item: Item) => ReactNode;
}): ReactNode {
  const [page, setPage] = useState(0);
  if (items.length === 0) return null;
  return (
    <details open={items.length <= 4}>
      <summary className="py-1 text-xs text-muted">{count(items.length, noun)}</summary>
      <Pager unit={`${noun}s`} total={items.length} perPage={PER_PAGE} page={page} onPage={setPage} />
      <ul className="grid grid-cols-1 gap-1">{items.slice(page * PER_PAGE, (page + 1) * PER_PAGE).map(children)}</ul>
    </details>
  );
}

export function TaskSummary({ task }: { task: TaskDetail }): ReactNode {
  const { attributes, tools, conversation, traceId } = task;
  return (
    <Pane label="Task" className="grid max-h-[35dvh] shrink-0 grid-cols-1 gap-1 border-b bg-panel px-4 py-3">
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
      <Fold noun="later message" items={task.messages}>
        {({ id, text }) => (
          <li key={id} className="border-l-2 pl-2">
            <Literal text={text} />
          </li>
        )}
      </Fold>
      <Fold noun="sub-task" items={inTreeOrder(task)}>
        {({ task: { id, agent, goal, endedAt }, depth }) => (
          <li key={id} className="flex gap-2" style={{ paddingLeft: depth * 16 }}>
            <CornerDownRight size={12} className="mt-1 shrink-0 text-muted" />
            <p>
              <b className="mr-2 font-medium">
                <Inline text={agent} />
              </b>
              <span className="text-muted">
                {goal && <Literal text={goal} />}
                {endedAt && " · ended"}
              </span>
            </p>
          </li>
        )}
      </Fold>
      <details>
        <summary className="py-1 text-xs text-muted">Attributes and ids</summary>
        <JsonView value={{ attributes, tools, conversation, id: task.id, traceId }} />
      </details>
    </Pane>
  );
}
