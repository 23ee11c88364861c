import { ArgumentsError } from "./errors.js";
import type { CallOptions } from "./invocation.js";
import { isObject } from "./json.js";

/**
 * The parameters after a tool's arguments, which reach it unjudged. Frameworks pass their context there, as objects.
 * A bare value would be an argument that no reviewer saw, so it is refused.
 */
export function contextOf([args, ...rest]: unknown[]): unknown[] {
  // As in `list.map(guarded)`, which adds an index and the list.
  if (typeof rest[0] === "number" && Array.isArray(rest[1]) && rest[1][rest[0]] === args) return [];
  const bare = rest.findIndex((value) => value != null && typeof value !== "function" && !isObject(value));
  if (bare < 0) return rest;
  throw new ArgumentsError(`Parameter ${bare + 2}`, "would not be judged. Pass the tool one object of named values");
}

/** The signal and the call's id, under the names that frameworks give them. */
export function optionsIn(context: unknown): CallOptions {
  if (!isObject(context)) return {};
  return {
    signal: [context, context.signal, context.abortSignal].find((value) => value instanceof AbortSignal),
    callId: [context.callId, context.toolCallId].find((value): value is string => typeof value === "string" && !!value),
  };
}
