import type { Policy } from "../compile";
import { planGauge, progressOf } from "./plans";
import { type Gauge, type Situation, treeGauge } from "./types";

export interface Thresholds {
  successRate: number;
  abnormalShare: number;
  completion: number;
  minSample: number;
}

interface Figures {
  finished: number;
  failed: number;
  abnormal: number;
}

/** Why the numbers call for a veto, and the place in the policy that says so. */
export interface Shortfall {
  rule: string;
  reason: string;
}

export const ABNORMAL_FROM_STATUS = 400;

const figuresGauge = (rootId: string, agent: string): Gauge<Figures> => `figures\n${rootId}\n${agent}`;
const percent = (share: number): string => `${Math.round(share * 1000) / 10}%`;

function judgeFigures(
  { finished, failed, abnormal }: Figures,
  { successRate, abnormalShare, minSample }: Thresholds,
): string | undefined {
  if (finished < minSample) return undefined;
  if ((finished - failed) / finished < successRate)
    return `${finished - failed} of ${finished} calls succeeded, under the required ${percent(successRate)}.`;
  if (abnormal / finished > abnormalShare)
    return `${abnormal} of ${finished} calls met an abnormal status, over the allowed ${percent(abnormalShare)}.`;
  return undefined;
}

/** Counts a result for each audited agent at or above the task. */
export function auditResult(
  policy: Policy,
  { line, rootId, gauges }: Situation,
  failed: boolean,
  status: number,
): Shortfall | undefined {
  let shortfall: Shortfall | undefined;
  for (const agent of new Set(line.map((link) => link.agent))) {
    const thresholds = policy.agents.get(agent)?.brakes.audit;
    if (!thresholds) continue;
    const last = gauges.get(figuresGauge(rootId, agent)) ?? { finished: 0, failed: 0, abnormal: 0 };
    const figures = {
      finished: last.finished + 1,
      failed: last.failed + Number(failed),
      abnormal: last.abnormal + Number(status >= ABNORMAL_FROM_STATUS),
    };
    gauges.set(figuresGauge(rootId, agent), figures);
    const reason = judgeFigures(figures, thresholds);
    shortfall ??= reason ? { rule: `agents.${agent}.audit`, reason } : undefined;
  }
  return shortfall;
}

/** For a task that ends, with all above it. A step is complete when its call succeeded, not when it ran. */
export function auditCompletion(policy: Policy, { line, rootId, gauges }: Situation): Shortfall | undefined {
  const taskId = line.at(-1)?.id as string;
  const plan = gauges.get(treeGauge(rootId))?.planners?.includes(taskId) ? gauges.get(planGauge(taskId)) : null;
  if (!plan) return undefined;
  const { planned, succeeded } = progressOf(plan);
  for (const { agent } of line) {
    const completion = policy.agents.get(agent)?.brakes.audit?.completion ?? 0;
    if (succeeded / planned >= completion) continue;
    return {
      rule: `agents.${agent}.audit`,
      reason: `${succeeded} of ${planned} planned calls succeeded, under the required ${percent(completion)}.`,
    };
  }
  return undefined;
}
