import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import type { TaskSummary } from "@/lib/contracts/tasks";

export function VerdictCounts({ task: { calls } }: { task: TaskSummary }): ReactNode {
  return (
    <span className="flex shrink-0 flex-wrap justify-end gap-1">
      {calls.hold > 0 && <Badge tone="hold">{calls.hold} held</Badge>}
      {calls.deny > 0 && <Badge tone="deny">{calls.deny} denied</Badge>}
      {calls.allow > 0 && <Badge>{calls.allow} allowed</Badge>}
    </span>
  );
}
