"use client";

import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useTask } from "@/components/api/queries";
import { PageHeader } from "@/components/shell/page-header";
import { Pending } from "@/components/ui/pending";
import { CallBrowser, CallFilters } from "./call-browser";
import { ResetAttempts } from "./reset-attempts";
import { TaskSummary } from "./task-summary";

export function Trace(): ReactNode {
  const id = usePathname().split("/")[2] ?? "";
  // The address may name a sub-task. The trace is always its whole tree's.
  const query = useTask(useTask(id).data?.rootTaskId ?? id);
  const task = query.data;
  return (
    <>
      <PageHeader title="Task" parent={{ href: "/traces", title: "Traces" }}>
        {task && !task.endedAt && <ResetAttempts key={task.id} taskId={task.id} />}
        {task && <CallFilters />}
      </PageHeader>
      {task ? (
        <>
          <TaskSummary task={task} />
          <CallBrowser task={task.id} />
        </>
      ) : (
        <Pending query={query} />
      )}
    </>
  );
}
