import type { ServerResponse } from "node:http";
import type { Decision } from "@/lib/contracts/calls";
import type { Services } from "../services";

/** Claims that wait for a reviewer. Events and timers only wake them: each look is a claim like any other. */
export class Waiters {
  private readonly byCall = new Map<string, Set<() => void>>();

  /** Approved calls that wait for a rate or a breaker. */
  private readonly braked = new Set<string>();

  constructor(private readonly services: Services) {
    const wakeAll = (): void => this.wake(this.byCall.keys());
    services.bus.on("holds", (ids) => this.wake(ids)).on("missed", wakeAll);
    services.bus.on("changed", () => this.wake(this.braked));
    services.closing.addEventListener("abort", wakeAll);
  }

  async claim(
    id: string,
    waitSeconds: number,
    response: ServerResponse,
    look: () => Promise<Decision>,
  ): Promise<Decision> {
    const { ledger, closing } = this.services;
    const giveUpAt = performance.now() + waitSeconds * 1000;
    let endSleep = (): void => {};
    const wake = (): void => endSleep();
    const waiters = this.byCall.get(id) ?? new Set();
    this.byCall.set(id, waiters.add(wake));
    response.once("close", wake);
    try {
      for (;;) {
        // Set before looking, so that an answer which comes during the look is not slept through.
        const woken = new Promise<void>((resolve) => (endSleep = resolve));
        const decision = await look();
        const leftMs = giveUpAt - performance.now();
        if (decision.verdict !== "hold" || leftMs <= 0 || closing.aborted) return decision;
        if (decision.retryAfterMs) this.braked.add(id);
        const timer = setTimeout(
          wake,
          Math.min(leftMs, decision.retryAfterMs ?? leftMs, Date.parse(decision.expiresAt as string) - ledger.nowMs()) +
            1,
        );
        await woken;
        clearTimeout(timer);
        // An approval must not be spent on a caller who has gone.
        if (response.destroyed) return decision;
      }
    } finally {
      waiters.delete(wake);
      if (waiters.size === 0) for (const ids of [this.byCall, this.braked]) ids.delete(id);
    }
  }

  private wake(ids: Iterable<string>): void {
    for (const id of ids) this.byCall.get(id)?.forEach((wake) => wake());
  }
}
