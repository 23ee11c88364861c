import { fits } from "./json.js";
import { describe, excerpt } from "./outcome.js";
import { spentIn, type Usage } from "./usage.js";
import { LIMITS } from "./wire.js";

/** One request to a model, and its answer. */
export interface ModelTurn {
  model?: string;
  startedAt?: Date | string;
  durationMs?: number;
  input?: unknown;
  /** The model's raw output. */
  output?: unknown;
  error?: unknown;
  usage?: Usage | null;
  /** The `callId`s of the calls that it asked for. Without them, a call belongs to its task's latest turn. */
  callIds?: readonly string[];
}

/** A turn that is too large loses the end of its texts, and keeps its usage. */
export function turnBody({ input, output, error, usage, ...rest }: ModelTurn): string {
  const body = (record: (value: unknown) => unknown): string => {
    const texts = Object.entries({ input, output, error }).map(([name, value]) => [
      name,
      value == null ? undefined : record(value),
    ]);
    return JSON.stringify({ ...rest, ...Object.fromEntries(texts), usage: usage && spentIn(usage) });
  };
  const whole = body(describe);
  return fits(whole, LIMITS.resultBytes) ? whole : body((value) => excerpt(JSON.stringify(describe(value))));
}
