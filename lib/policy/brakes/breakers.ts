import { type Gauge, inSeconds, type Situation, type Wait } from "./types";

export interface BreakerSettings {
  failures: number;
  cooldownMs: number;
}

/** An agent's, or with `agent` null everyone's. It is open while it has `untilMs`. */
export interface Circuit {
  agent: string | null;
  failures: number;
  untilMs?: number;
  /** While it is closed, the latest time that a Retry-After has asked for. */
  askedUntilMs?: number;
  trial?: { callId: string; atMs: number };
}

/** Of one tool and host. While all is well, nothing is stored. */
export interface Breaker {
  circuits: Circuit[];
  /** The agents of the latest failures in a row, since a circuit last opened. */
  streak: string[];
}

export interface Trip {
  agent: string | null;
  untilMs: number;
}

export const BREAKERS = "breaker\n";
export const breakerGauge = (tool: string, host: string): Gauge<Breaker> => `${BREAKERS}${tool}\n${host}`;

const MAX_RETRY_AFTER_MS = 15 * 60_000;
const TRIAL_POLL_MS = 1000;

const bars = (circuit: Circuit, agent: string): boolean =>
  circuit.untilMs !== undefined && (circuit.agent ?? agent) === agent;

/** A trial has one cool-down to report. Then it has failed, and another cool-down follows. */
export function nextTrialAtMs({ untilMs = 0, trial }: Circuit, { cooldownMs }: BreakerSettings): number {
  return Math.max(untilMs, trial ? trial.atMs + 2 * cooldownMs : 0);
}

export function checkBreaker(
  tool: string,
  host: string,
  settings: BreakerSettings,
  { gauges, agent, nowMs }: Situation,
): Wait | undefined {
  let retryAfterMs = 0;
  for (const circuit of gauges.get(breakerGauge(tool, host))?.circuits ?? []) {
    if (!bars(circuit, agent)) continue;
    const leftMs = nextTrialAtMs(circuit, settings) - nowMs;
    const mayCloseSoon = circuit.trial && nowMs < circuit.trial.atMs + settings.cooldownMs;
    retryAfterMs = Math.max(retryAfterMs, mayCloseSoon ? Math.min(leftMs, TRIAL_POLL_MS) : leftMs);
  }
  if (retryAfterMs === 0) return undefined;
  const message = `${tool} keeps failing${host && ` at ${host}`}, so its circuit is open. Try again in ${inSeconds(retryAfterMs)}.`;
  return {
    verdict: "deny",
    code: "circuit_open",
    rule: `tools.${tool}.breaker`,
    message,
    agentMessage: message,
    retryAfterMs,
  };
}

/** A call that passes an open circuit is its one trial. */
export function startTrial(key: Gauge<Breaker>, callId: string, { gauges, agent, nowMs }: Situation): void {
  const breaker = gauges.get(key);
  if (!breaker?.circuits.some((circuit) => bars(circuit, agent))) return;
  const trial = { callId, atMs: nowMs };
  gauges.set(key, {
    ...breaker,
    circuits: breaker.circuits.map((circuit) => (bars(circuit, agent) ? { ...circuit, trial } : circuit)),
  });
}

interface Result {
  callId: string;
  isOutage: boolean;
  retryAfterMs: number;
}

function afterOutage(
  breaker: Breaker,
  settings: BreakerSettings,
  { agent, nowMs }: Situation,
  result: Result,
  trips: Trip[],
): Breaker {
  const askedEarlier = breaker.circuits.filter(
    (circuit) => circuit.agent === agent || breaker.streak.includes(circuit.agent ?? ""),
  );
  const askedUntilMs = Math.max(
    nowMs + Math.min(result.retryAfterMs, MAX_RETRY_AFTER_MS),
    ...askedEarlier.map((circuit) => circuit.askedUntilMs ?? 0),
  );
  const open = (owner: string | null): Circuit => {
    const untilMs = Math.max(nowMs + settings.cooldownMs, askedUntilMs);
    trips.push({ agent: owner, untilMs });
    return { agent: owner, failures: 0, untilMs };
  };

  if (breaker.circuits.some((circuit) => bars(circuit, agent))) {
    // Only the trial reopens it. A call that began before it opened may still ask for a longer rest.
    const circuits = breaker.circuits.map((circuit) => {
      if (!bars(circuit, agent)) return circuit;
      return circuit.trial?.callId === result.callId
        ? open(circuit.agent)
        : { ...circuit, untilMs: Math.max(circuit.untilMs ?? 0, askedUntilMs) };
    });
    return { ...breaker, circuits };
  }

  const others = breaker.circuits.filter((circuit) => circuit.agent !== agent);
  const failures = (breaker.circuits.find((circuit) => circuit.agent === agent)?.failures ?? 0) + 1;
  const own: Circuit = failures >= settings.failures ? open(agent) : { agent, failures, askedUntilMs };
  const streak = [...breaker.streak, agent].slice(-settings.failures);
  const isShared = streak.length === settings.failures && streak.some((each) => each !== agent);
  const isSecond = own.untilMs && others.some(({ untilMs = 0 }) => untilMs + settings.cooldownMs > nowMs);
  const circuits = [...others, own, ...(isShared || isSecond ? [open(null)] : [])];
  return { circuits, streak: trips.length > 0 ? [] : streak };
}

/** Takes in a call's result, and gives the circuits that it opened. */
export function settleBreaker(
  key: Gauge<Breaker>,
  settings: BreakerSettings,
  situation: Situation,
  result: Result,
): Trip[] {
  const { gauges, agent } = situation;
  const breaker = gauges.get(key);
  const trips: Trip[] = [];
  if (result.isOutage)
    gauges.set(key, afterOutage(breaker ?? { circuits: [], streak: [] }, settings, situation, result, trips));
  else if (breaker) {
    const isOver = (circuit: Circuit): boolean =>
      circuit.untilMs === undefined ? circuit.agent === agent : circuit.trial?.callId === result.callId;
    const circuits = breaker.circuits.filter((circuit) => !isOver(circuit));
    if (circuits.length < breaker.circuits.length || breaker.streak.length > 0)
      gauges.set(key, circuits.length > 0 ? { circuits, streak: [] } : null);
  }
  return trips;
}
