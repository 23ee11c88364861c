import type { ReactNode } from "react";
import { useTask } from "@/components/api/queries";
import { Inline } from "@/components/text/literal";
import { count } from "@/components/ui/format";
import { ErrorNotice } from "@/components/ui/notice";
import type { TreeReport } from "@/lib/contracts/brakes";
import { Budgets, TopUpButton } from "./budgets";
import { HaltButton, HaltList } from "./halts";
import { useHalts, useTreeReport } from "./queries";
import { Veto } from "./veto";

/** Rounded so that one failure among many never reads as 100%. */
const percent = (share: number, round: (tenths: number) => number): string =>
  `${round(Number((share * 1000).toFixed(6))) / 10}%`;

function sentencesOf({
  figures: { finished, failed, abnormal, successRate, abnormalShare },
  plans,
}: TreeReport): string[] {
  const sentences = plans.map(({ planned, started, succeeded, acceptedBy }) => {
    const acceptance = acceptedBy ? `, accepted by ${acceptedBy === "person" ? "a reviewer" : acceptedBy}` : "";
    return `Plan of ${count(planned, "call")}${acceptance}: ${started} started, ${succeeded} succeeded.`;
  });
  if (failed + abnormal > 0) {
    const statuses =
      abnormal > 0 ? `, and ${abnormal} met an abnormal status (${percent(abnormalShare ?? 0, Math.ceil)})` : "";
    sentences.push(
      `${finished - failed} of ${count(finished, "call")} succeeded (${percent(successRate ?? 0, Math.floor)})${statuses}.`,
    );
  }
  return sentences;
}

/** How a task tree stands with the brakes. For a healthy task without a budget, it is one button at most. */
export function TreeReportPanel({ rootTaskId }: { rootTaskId: string }): ReactNode {
  const { data: report, error } = useTreeReport(rootTaskId);
  const task = useTask(rootTaskId).data;
  const ids = new Set([rootTaskId, ...(task?.subTasks.map(({ id }) => id) ?? [])]);
  const halts = useHalts().data?.filter(({ scope, target }) => scope === "task" && ids.has(target as string)) ?? [];
  const isOpen = task?.endedAt === null && !report?.veto?.confirmed;
  const budgets = report?.budgets ?? [];
  // An ended task's clock must not seem to run on.
  const endedMs = task?.endedAt ? Date.parse(task.endedAt) - Date.parse(task.createdAt) : Infinity;
  const shown = budgets.map((each) => ({
    ...each,
    used: { ...each.used, durationMs: Math.min(each.used.durationMs, endedMs) },
  }));
  return (
    <div className="grid min-w-0 grid-cols-1 gap-2 empty:hidden">
      {!report && <ErrorNotice error={error} />}
      {report && <Veto report={report} />}
      {halts.length > 0 && <HaltList halts={halts} />}
      {report &&
        sentencesOf(report).map((sentence, index) => (
          <p key={index}>
            <Inline text={sentence} />
          </p>
        ))}
      <Budgets budgets={shown} />
      {isOpen && (
        <div className="flex flex-wrap gap-2 empty:hidden">
          {budgets.length > 0 && <TopUpButton taskId={rootTaskId} budgets={budgets} />}
          <HaltButton scope="task" target={rootTaskId} label="Halt this task" />
        </div>
      )}
    </div>
  );
}
