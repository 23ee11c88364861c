import { setTimeout as sleep } from "node:timers/promises";
import { logError } from "./log";

/** Runs `work` again and again, one run at a time. The returned function stops it, and waits for a run under way. */
export function repeat(name: string, pauseMs: number, work: () => Promise<void>): () => Promise<void> {
  const stop = new AbortController();
  const loop = async (): Promise<void> => {
    let failing = false;
    while (await sleep(pauseMs, true, { signal: stop.signal }).catch(() => false)) {
      try {
        await work();
        failing = false;
      } catch (error) {
        // One line for an outage, not one for each run.
        if (!failing) logError(name, error);
        failing = true;
      }
    }
  };
  const running = loop();
  return () => {
    stop.abort();
    return running;
  };
}
