import type { NewPlan } from "@/lib/contracts/brakes";
import type { JsonObject } from "@/lib/contracts/common";
import type { Policy } from "../compile";
import type { Call, Objection } from "../types";
import { type Gauge, type Situation, type Ticket, treeGauge } from "./types";

export const PERSON = "person";

interface Step {
  tool: string;
  /** A fingerprint of each argument that the step names. */
  args: string[];
  count: number;
  started: number;
  succeeded: number;
}

export interface Plan {
  id: string;
  steps: Step[];
  /** `person`, an agent, or null for a plan that needed nobody. */
  acceptedBy: string | null;
}

export const planGauge = (taskId: string): Gauge<Plan> => `plan\n${taskId}`;

const printsOf = (args: JsonObject, { fingerprint }: Situation): string[] => Object.entries(args).map(fingerprint);

/** Whose acceptance the task's work needs. It must satisfy every agent above it too, which a person always does. */
export function planRequirement(
  policy: Policy,
  { line, agent }: Situation,
): { agent: string; acceptedBy: string[] } | undefined {
  let required: { agent: string; acceptedBy: string[] } | undefined;
  // An auditor only reads, and must not depend on the plan that it audits.
  if (policy.agents.get(agent)?.brakes.auditor) return undefined;
  for (const link of line) {
    const listed = policy.agents.get(link.agent)?.brakes.planAcceptedBy;
    if (!listed) continue;
    const common = listed.filter((name) => required?.acceptedBy.includes(name) ?? true);
    required = { agent: link.agent, acceptedBy: common.length > 0 ? common : [PERSON] };
  }
  return required;
}

/** It covers the task and those below it, and replaces the task's earlier plan. */
export function adoptPlan(situation: Situation, id: string, { calls }: NewPlan, acceptedBy: string | null): void {
  const { gauges, rootId, line } = situation;
  const taskId = line.at(-1)?.id as string;
  const steps = calls.map(({ tool, args, count }) => ({
    tool,
    args: printsOf(args, situation),
    count,
    started: 0,
    succeeded: 0,
  }));
  gauges.set(planGauge(taskId), { id, steps, acceptedBy });
  const tree = gauges.get(treeGauge(rootId));
  gauges.set(treeGauge(rootId), { ...tree, planners: [...new Set([...(tree?.planners ?? []), taskId])] });
}

/** The step that a call would use up: of the nearest plan that has one, the one that names the most. */
export function stepFor(policy: Policy, situation: Situation, call: Call): Ticket["step"] {
  const { gauges, rootId, line } = situation;
  const planners = gauges.get(treeGauge(rootId))?.planners;
  if (!planners || policy.agents.get(situation.agent)?.brakes.auditor) return undefined;
  const required = planRequirement(policy, situation)?.acceptedBy;
  const prints = new Set(printsOf(call.args, situation));
  for (const { id: taskId } of line.toReversed()) {
    const plan = planners.includes(taskId) ? gauges.get(planGauge(taskId)) : null;
    if (!plan || (required && plan.acceptedBy !== PERSON && !required.includes(plan.acceptedBy ?? ""))) continue;
    const fitting = plan.steps.filter(
      (step) => step.tool === call.tool && step.started < step.count && step.args.every((print) => prints.has(print)),
    );
    const [best] = fitting.sort((a, b) => b.args.length - a.args.length);
    if (best) return { taskId, planId: plan.id, index: plan.steps.indexOf(best) };
  }
  return undefined;
}

export function checkPlan(policy: Policy, situation: Situation, call: Call): Objection | undefined {
  const required = situation.isForecast ? undefined : planRequirement(policy, situation);
  if (!required || stepFor(policy, situation, call)) return undefined;
  const message = `This call to ${call.tool} is not in an accepted plan, or its step is used up.`;
  const agentMessage = `${message} Wait for a reviewer, or submit a plan that has it.`;
  return { verdict: "hold", code: "unplanned", rule: `agents.${required.agent}.plan`, message, agentMessage };
}

export function countStep(
  { gauges }: Situation,
  { taskId, planId, index }: NonNullable<Ticket["step"]>,
  what: "started" | "succeeded",
): void {
  const plan = gauges.get(planGauge(taskId));
  const step = plan?.id === planId ? plan.steps[index] : undefined;
  if (plan && step)
    gauges.set(planGauge(taskId), { ...plan, steps: plan.steps.with(index, { ...step, [what]: step[what] + 1 }) });
}

export function progressOf({ steps }: Plan): { planned: number; started: number; succeeded: number } {
  const sum = (what: "count" | "started" | "succeeded"): number => steps.reduce((total, step) => total + step[what], 0);
  return { planned: sum("count"), started: sum("started"), succeeded: sum("succeeded") };
}
