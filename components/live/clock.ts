import { useSyncExternalStore } from "react";
import type { Time } from "@/lib/contracts/common";

// Deadlines are the server's, so the console counts from the server's time and ignores this computer's.
let originMs = Date.now() - performance.now();
let tickMs = serverNow();
let timer: ReturnType<typeof setInterval> | undefined;
const listeners = new Set<() => void>();

export function serverNow(): number {
  return originMs + performance.now();
}

function tick(): void {
  tickMs = serverNow();
  for (const listener of listeners) listener();
}

export function setServerTime(now: Time): void {
  originMs = Date.parse(now) - performance.now();
  tick();
}

function subscribe(listener: () => void): () => void {
  timer ??= setInterval(tick, 500);
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** A value worked out from the server's time. The component renders again only when the value changes. */
export function useClock<Value extends string | number | boolean>(read: (nowMs: number) => Value): Value {
  return useSyncExternalStore(subscribe, () => read(tickMs));
}
