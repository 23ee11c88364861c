import type { Tool } from "./compile";
import type { Facts, Objection } from "./types";

const MAX_STRIKES = 3;

export function checkAttemptCap(
  { name, cap }: Tool,
  { asks, nowMs }: Facts,
): (Objection & { retryAfterMs?: number }) | undefined {
  // Denied and expired asks count too: a cap on successes alone never stops a retry loop.
  if (!cap || !asks || asks.attempts < cap.attempts) return undefined;
  const retryAfterMs = cap.windowMs === undefined ? undefined : asks.attemptAtMs(cap.attempts) + cap.windowMs - nowMs;
  if (retryAfterMs !== undefined && retryAfterMs <= 0) return undefined;
  const times = cap.attempts === 1 ? "once" : `${cap.attempts} times`;
  const limit = `${name} may be tried ${times} in a task`;
  const wait = retryAfterMs === undefined ? undefined : Math.ceil(retryAfterMs / 1000);
  return {
    verdict: "deny",
    code: "attempt_cap",
    rule: `tools.${name}.maxAttempts`,
    message: `${limit}${wait ? " within its window" : ""}. A reviewer can reset the count on the task's trace.`,
    agentMessage: wait ? `${limit} for now. Wait ${wait} s, or tell the user.` : `${limit}. Stop and tell the user.`,
    retryAfterMs,
  };
}

/** `otherwise` is the denial that the call would get anyway. */
export function checkRepeating(tool: string, { asks }: Facts, otherwise?: Objection): Objection | undefined {
  if (!asks || asks.strikes < MAX_STRIKES) return undefined;
  const fact = `This call to ${tool} failed or was denied ${MAX_STRIKES} times, with nothing succeeding in between.`;
  return {
    verdict: "deny",
    code: "repeating",
    rule: otherwise?.rule,
    message: `${fact} ${otherwise?.message ?? "A reviewer can reset the count on the task's trace."}`,
    agentMessage: `${fact} ${otherwise?.agentMessage ?? "Stop repeating it: try another way or tell the user."}`,
  };
}
