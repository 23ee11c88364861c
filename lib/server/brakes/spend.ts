import type { Budget, Usage } from "@/lib/contracts/brakes";
import { added, allowanceOf, meter, metersOf, spentIn } from "@/lib/policy/brakes/budgets";
import { treeGauge } from "@/lib/policy/brakes/types";
import type { Actor } from "../ledger/entries";
import type { Turn } from "../ledger/turn";
import { policyOf } from "../policy/current";
import { taskById } from "../tasks/standing";
import type { KnownTask } from "../tasks/store";
import { situationOf, TurnGauges } from "./situation";

/** Counts usage that belongs to no call, such as a model's turn. The caller records the audit entry. */
export function spend(turn: Turn, task: KnownTask, usage: Usage): void {
  const situation = situationOf(turn, task);
  for (const each of metersOf(policyOf(turn).policy, situation)) meter(each, situation.gauges, spentIn(usage));
}

/** Raises every budget of the task's tree by these amounts. */
export function topUp(turn: Turn, by: Actor, taskId: string, budget: Budget): object {
  const { rootId } = taskById(turn, taskId);
  const gauges = new TurnGauges(turn);
  const tree = gauges.get(treeGauge(rootId));
  gauges.set(treeGauge(rootId), { ...tree, topUp: added(tree?.topUp ?? {}, allowanceOf(budget)) });
  turn.record({ type: "brake.toppedUp", by, tree: rootId, budget: allowanceOf(budget) });
  return {};
}
