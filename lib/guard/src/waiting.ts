/** Settles as `work` does, unless the signal comes first. The work itself goes on. */
export function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal | undefined): Promise<Value> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Gives `work` a signal that fires after `ms` or with `outer`, and stops waiting for it then. Leaves no timer behind. */
export async function within<Value>(
  ms: number,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  outer?.throwIfAborted();
  const controller = new AbortController();
  const abort = (): void => controller.abort(outer?.reason);
  // A longer delay overflows, and the timer fires at once.
  const timer = setTimeout(() => controller.abort(new Error("no answer in time")), Math.min(ms, 2 ** 31 - 1));
  outer?.addEventListener("abort", abort);
  try {
    return await unlessAborted(work(controller.signal), controller.signal);
  } finally {
    clearTimeout(timer);
    outer?.removeEventListener("abort", abort);
  }
}

export async function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  if (ms > 0) await within(ms, signal, () => new Promise(() => {})).catch(() => signal?.throwIfAborted());
}
