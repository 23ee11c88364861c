import type { Policy } from "../compile";
import { planGauge, progressOf } from "./plans";
import { type Gauge, type Gauges, type Situation, treeGauge } from "./types";

export interface Thresholds {
  successRate: number;
  abnormalShare: number;
  completion: number;
  minSample: number;
}

interface Figures {
  started: number;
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

function shortfallOf(agent: string, figures: Figures, thresholds: Thresholds): Shortfall | undefined {
  const reason = judgeFigures(figures, thresholds);
  return reason ? { rule: `agents.${agent}.audit`, reason } : undefined;
}

/** Changes the figures of each audited agent at or above the task, and judges them. An auditor's own reads stay out. */
function recount(
  policy: Policy,
  { line, rootId, gauges, agent: own }: Situation,
  count: (last: Figures) => Figures,
): Shortfall | undefined {
  let shortfall: Shortfall | undefined;
  for (const [index, { agent }] of line.entries()) {
    const thresholds = policy.agents.get(agent)?.brakes.audit;
    if (!thresholds || policy.agents.get(own)?.brakes.auditor || line.findIndex((link) => link.agent === agent) < index)
      continue;
    const figures = count(
      gauges.get(figuresGauge(rootId, agent)) ?? { started: 0, finished: 0, failed: 0, abnormal: 0 },
    );
    gauges.set(figuresGauge(rootId, agent), figures);
    shortfall ??= shortfallOf(agent, figures, thresholds);
  }
  return shortfall;
}

export function auditStart(policy: Policy, situation: Situation): void {
  recount(policy, situation, (last) => ({ ...last, started: last.started + 1 }));
}

export function auditResult(
  policy: Policy,
  situation: Situation,
  failed: boolean,
  status: number,
): Shortfall | undefined {
  return recount(policy, situation, (last) => ({
    ...last,
    finished: last.finished + 1,
    failed: last.failed + Number(failed),
    abnormal: last.abnormal + Number(status >= ABNORMAL_FROM_STATUS),
  }));
}

/** For a tree that ends. A call that never reported has not succeeded. */
export function auditSilence(policy: Policy, gauges: Gauges, rootId: string): Shortfall | undefined {
  for (const [agent, { brakes }] of policy.agents) {
    const figures = brakes.audit && gauges.get(figuresGauge(rootId, agent));
    if (!brakes.audit || !figures || figures.started <= figures.finished) continue;
    const { started, finished, failed } = figures;
    const shortfall = shortfallOf(
      agent,
      { ...figures, finished: started, failed: failed + started - finished },
      brakes.audit,
    );
    if (shortfall) return shortfall;
  }
  return undefined;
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
