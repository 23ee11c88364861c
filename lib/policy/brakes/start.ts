import type { Policy, Tool } from "../compile";
import type { Call, Objection } from "../types";
import { auditStart } from "./audit";
import { breakerGauge, checkBreaker, startTrial } from "./breakers";
import { checkBudget, meter, metersOf } from "./budgets";
import { carefulNow } from "./careful";
import { destinations } from "./hosts";
import { countStep, stepFor } from "./plans";
import { type Bucket, bucketsOf, checkRate, takeToken } from "./rates";
import type { Situation, Ticket, Wait } from "./types";

function bucketsFor(policy: Policy, situation: Situation, { name, brakes, document }: Tool, hosts: string[]): Bucket[] {
  const buckets = brakes.pace ? bucketsOf(name, brakes.pace, document.rate?.per ?? "all", situation, hosts) : [];
  const careful = carefulNow(policy, situation);
  if (careful) buckets.push({ key: `careful rate\n${situation.agent}`, pace: careful.pace });
  return buckets;
}

export function checkBudgets(policy: Policy, situation: Situation): Objection | undefined {
  for (const each of metersOf(policy, situation)) {
    const spent = checkBudget(each, situation);
    if (spent) return spent;
  }
  return undefined;
}

/** The longest wait for a breaker or a rate, if the call were to start now. */
export function checkWaits(policy: Policy, situation: Situation, tool: Tool, { args }: Call): Wait | undefined {
  if (situation.isForecast) return undefined;
  const { breaker, hostsOf } = tool.brakes;
  const hosts = hostsOf(args);
  const longer = (a: Wait | undefined, b: Wait | undefined): Wait | undefined =>
    a && b && b.retryAfterMs > a.retryAfterMs ? b : (a ?? b);
  let wait: Wait | undefined;
  if (breaker)
    for (const host of destinations(hosts)) wait = longer(wait, checkBreaker(tool.name, host, breaker, situation));
  if (wait) return wait;
  for (const bucket of bucketsFor(policy, situation, tool, hosts))
    wait = longer(wait, checkRate(tool.name, bucket, situation));
  return wait;
}

export function chargeBudgets(policy: Policy, situation: Situation): void {
  for (const each of metersOf(policy, situation)) meter(each, situation.gauges, { calls: 1, ...situation.reserve });
}

/** Charges a call that starts running, and gives what must be kept until it reports. */
export function startCall(policy: Policy, situation: Situation, call: Call, callId: string): Ticket | null {
  const tool = policy.tools.get(call.tool);
  const hosts = tool?.brakes.hostsOf(call.args) ?? [];
  if (tool) for (const bucket of bucketsFor(policy, situation, tool, hosts)) takeToken(bucket, situation);
  if (tool?.brakes.breaker)
    for (const host of destinations(hosts)) startTrial(breakerGauge(call.tool, host), callId, situation);
  chargeBudgets(policy, situation);
  auditStart(policy, situation);
  const step = stepFor(policy, situation, call);
  if (step) countStep(situation, step, "started");
  const { reserve } = situation;
  return hosts.length > 0 || reserve || step ? { hosts, reserve, step } : null;
}
