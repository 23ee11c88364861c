import fc from "fast-check";
import { expect, test } from "vitest";
import { breakerGauge, checkBreaker, settleBreaker, startTrial } from "./breakers";
import { checkRate, paceOf, takeToken } from "./rates";
import type { Situation } from "./types";

const seeded = { seed: 1, numRuns: 200 };

function world() {
  const values = new Map<string, unknown>();
  const gauges = {
    get: (key: string) => values.get(key) ?? null,
    set: (key: string, value: unknown) => values.set(key, value),
  };
  return (nowMs: number, agent = "a") => ({ gauges, nowMs, agent }) as unknown as Situation;
}

test("no stretch of time has more calls than the burst and the rate allow, and a wait is exact", () => {
  const rate = fc.record({ perMinute: fc.integer({ min: 1, max: 6000 }), burst: fc.integer({ min: 1, max: 5 }) });
  fc.assert(
    fc.property(rate, fc.array(fc.nat(300), { minLength: 30, maxLength: 60 }), (given, gaps) => {
      const [at, bucket] = [world(), { key: "k", pace: paceOf(given, "") }];
      const allowed: number[] = [];
      let now = 1.8e12;
      for (const gap of gaps) {
        const wait = checkRate("t", bucket, at((now += gap)));
        if (wait) {
          const verdicts = [wait.retryAfterMs - 1, wait.retryAfterMs].map(
            (later) => !checkRate("t", bucket, at(now + later)),
          );
          expect(verdicts).toEqual([false, true]);
        } else {
          takeToken(bucket, at(now));
          allowed.push(now);
        }
      }
      const excess = allowed.flatMap((from, i) =>
        allowed.slice(i).map((to, n) => n + 1 - ((to - from) * given.perMinute) / 60_000),
      );
      expect(Math.max(...excess)).toBeLessThanOrEqual(given.burst + 1e-6);
    }),
    seeded,
  );
});

test("a service that stays down gets at most one call for each cool-down, once two agents have found out", () => {
  const settings = { failures: 3, cooldownMs: 1000 };
  const step = fc.record({ gap: fc.nat(400), agent: fc.constantFrom("a", "b", "c"), reports: fc.boolean() });
  fc.assert(
    fc.property(fc.array(step, { minLength: 40, maxLength: 120 }), (steps) => {
      const [at, key] = [world(), breakerGauge("t", "")];
      let [now, lastMs] = [0, undefined as number | undefined];
      for (const [n, { gap, agent, reports }] of steps.entries()) {
        const situation = at((now += gap), agent);
        if (checkBreaker("t", "", settings, situation)) continue;
        if (lastMs !== undefined) expect(now - lastMs).toBeGreaterThanOrEqual(settings.cooldownMs);
        startTrial(key, String(n), situation);
        const trips = reports
          ? settleBreaker(key, settings, situation, { callId: String(n), isOutage: true, retryAfterMs: 0 })
          : [];
        if (lastMs !== undefined || trips.some((trip) => trip.agent === null)) lastMs = now;
      }
    }),
    seeded,
  );
});
