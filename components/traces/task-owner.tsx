import type { ReactNode } from "react";
import { Inline } from "@/components/text/literal";
import type { TaskView } from "@/lib/contracts/tasks";

export function TaskOwner({ task: { agent, user } }: { task: TaskView }): ReactNode {
  return <Inline text={user ? `${agent} for ${user}` : agent} />;
}
