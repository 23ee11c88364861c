import Link from "next/link";
import type { ReactNode } from "react";
import { traceOf } from "@/components/calls/links";
import { Inline } from "@/components/text/literal";
import type { Overview } from "@/lib/contracts/brakes";
import { Budgets, TopUpButton } from "./budgets";
import { HaltButton, shortId } from "./halts";
import { Row, Rows } from "./rows";

export function TaskList({ tasks }: Pick<Overview, "tasks">): ReactNode {
  return (
    <Rows label="Open tasks with a budget">
      {tasks.map(({ id, agent, goal, budgets }) => (
        <Row
          key={id}
          actions={
            <>
              <TopUpButton taskId={id} budgets={budgets} />
              <HaltButton scope="task" target={id} />
            </>
          }
        >
          <p className="line-clamp-2">
            <Link prefetch={false} href={traceOf(id)} className="link font-medium">
              <Inline text={goal || "A task with no goal"} />
            </Link>
          </p>
          <p className="text-xs text-muted">
            <Inline text={`${agent} · ${shortId(id)}`} />
          </p>
          <Budgets budgets={budgets} />
        </Row>
      ))}
    </Rows>
  );
}
