import type { Rate } from "@/lib/contracts/brake-fields";
import { destinations } from "./hosts";
import { type Gauge, inSeconds, type Situation, type Wait } from "./types";

export interface Pace {
  perMs: number;
  burst: number;
  /** Its place in the policy. */
  rule: string;
}

export interface Bucket {
  key: Gauge<{ tokens: number; atMs: number }>;
  pace: Pace;
}

export function paceOf({ perSecond, perMinute, perHour = 0, burst }: Rate, rule: string): Pace {
  const inOneSecond = perSecond ?? (perMinute ? perMinute / 60 : perHour / 3600);
  return { perMs: inOneSecond / 1000, burst: burst ?? Math.max(1, Math.floor(inOneSecond)), rule };
}

export function bucketsOf(
  tool: string,
  pace: Pace,
  per: "all" | "agent" | "task" | "host",
  situation: Situation,
  hosts: string[],
): Bucket[] {
  // By tree, or a new sub-task would be a full bucket.
  const owners =
    per === "host" ? destinations(hosts) : [{ all: "", agent: situation.agent, task: situation.rootId }[per]];
  return owners.map((owner) => ({ key: `rate\n${tool}\n${per}\n${owner}`, pace }));
}

function tokensIn({ key, pace }: Bucket, { gauges, nowMs }: Situation): number {
  const last = gauges.get(key);
  return last ? Math.min(pace.burst, last.tokens + (nowMs - last.atMs) * pace.perMs) : pace.burst;
}

const ROUNDING = 1e-9;

export function checkRate(tool: string, bucket: Bucket, situation: Situation): Wait | undefined {
  const lacking = 1 - tokensIn(bucket, situation) - ROUNDING;
  if (lacking <= 0) return undefined;
  const retryAfterMs = Math.ceil(lacking / bucket.pace.perMs);
  const message = `${tool} is at its rate limit. The next call may go in ${inSeconds(retryAfterMs)}.`;
  return {
    verdict: "deny",
    code: "rate_limited",
    rule: bucket.pace.rule,
    message,
    agentMessage: message,
    retryAfterMs,
  };
}

export function takeToken(bucket: Bucket, situation: Situation): void {
  // Observe mode lets calls through an empty bucket, and must not leave a debt behind.
  situation.gauges.set(bucket.key, { tokens: Math.max(tokensIn(bucket, situation) - 1, 0), atMs: situation.nowMs });
}
