import { useSyncExternalStore } from "react";

interface Stored<Value> {
  useValue: () => Value;
  get: () => Value;
  set: (value: Value) => void;
}

/** A value that components share, and that outlives a reload. */
export function createStored<Value>(
  storage: "localStorage" | "sessionStorage",
  key: string,
  initial: Value,
): Stored<Value> {
  const listeners = new Set<() => void>();
  let current: { value: Value } | undefined;
  const read = (): Value =>
    (current ??= { value: (JSON.parse(window[storage].getItem(key) ?? "null") as Value | null) ?? initial }).value;
  const subscribe = (listener: () => void): (() => void) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
  return {
    useValue: () => useSyncExternalStore(subscribe, read),
    get: read,
    set(value) {
      current = { value };
      for (const listener of listeners) listener();
      try {
        window[storage].setItem(key, JSON.stringify(value));
      } catch {
        // Over the browser's quota. The value lives on in memory, and no older one may come back in its place.
        window[storage].removeItem(key);
      }
    },
  };
}
