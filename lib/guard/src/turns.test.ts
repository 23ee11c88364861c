import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Turns } from "./turns.js";

beforeEach(() => {
  vi.useFakeTimers();
  let seed = 1;
  vi.spyOn(Math, "random").mockImplementation(() => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647);
});
afterEach(() => vi.useRealTimers().restoreAllMocks());

/** Lets one call through every `everyMs`. */
function bucket(everyMs) {
  let nextAt = 0;
  return vi.fn(async () => {
    const retryAfterMs = nextAt - Date.now();
    if (retryAfterMs > 0) return { verdict: "deny", reason: { code: "rate_limited" }, retryAfterMs };
    nextAt = Date.now() + everyMs;
    return { verdict: "allow", reason: { code: "tier" } };
  });
}

const take = (turns, ask, { url = "https://example.com/a", ...patience } = {}) =>
  turns.take(JSON.stringify({ url }), { tool: "fetch", maxWaitMs: 20_000, ...patience }, ask).then(
    ({ verdict }) => verdict,
    (error) => error,
  );

test("a task's waiters go in order, with three requests each", async () => {
  const [turns, ask, order] = [new Turns(), bucket(100), []];
  const all = Array.from({ length: 150 }, (_, n) => take(turns, ask).then((verdict) => order.push(`${verdict} ${n}`)));
  await vi.runAllTimersAsync();
  await Promise.all(all);
  expect(order).toEqual(all.map((_, n) => `allow ${n}`));
  expect(ask.mock.calls.length).toBeLessThanOrEqual(3 * 150);
});

test("waiters that know nothing of each other drift apart, and all get their turn", async () => {
  const ask = bucket(100);
  const all = Promise.all(Array.from({ length: 100 }, () => take(new Turns(), ask)));
  await vi.runAllTimersAsync();
  expect(new Set(await all)).toEqual(new Set(["allow"]));
  // Coming back together would take 5,050.
  expect(ask.mock.calls.length).toBeLessThan(1200);
});

test("a slow host holds up no other", async () => {
  const [turns, slow, quick] = [new Turns(), bucket(10_000), bucket(100)];
  for (let n = 0; n < 2; n++) void take(turns, slow);
  const done = vi.fn();
  for (let n = 0; n < 2; n++) void take(turns, quick, { url: "https://example.org/" }).then(done);
  await vi.advanceTimersByTimeAsync(200);
  expect(done.mock.calls).toEqual([["allow"], ["allow"]]);
});

test("a waiter leaves the line at its own deadline or abort, and those behind it go on", async () => {
  const [turns, ask, controller, done] = [new Turns(), bucket(1000), new AbortController(), []];
  for (const patience of [{}, {}, {}, { maxWaitMs: 1500 }, { signal: controller.signal }, {}])
    void take(turns, ask, patience).then((outcome) => done.push(outcome));
  await vi.advanceTimersByTimeAsync(500);
  controller.abort("stopped");
  await vi.runAllTimersAsync();
  expect(done).toEqual(["allow", "stopped", "allow", "deny", "allow", "allow"]);
});
