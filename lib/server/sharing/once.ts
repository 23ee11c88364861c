import type { Json } from "@/lib/contracts/common";
import { findMark, markKey, setMark } from "../calls/marks";
import { ApiError } from "../http/problem";
import type { Turn } from "../ledger/turn";
import { type Keys, sign } from "../secret";
import { putReading, type Reading } from "../tasks/messages";
import type { TaskRow } from "../tasks/store";

/** A request that came with an Idempotency-Key. */
export interface Retry {
  mark: string;
  request: string;
}

export function retryOf(keys: Keys, taskId: string, route: string, key: unknown, request: Json): Retry | undefined {
  if (typeof key !== "string" || key === "") return undefined;
  return { mark: markKey(taskId, `${route}\n${key}`), request: sign(keys.args, JSON.stringify(request)) };
}

/** The id of what the same request made before. */
export function madeBefore(turn: Turn, retry: Retry | undefined): string | undefined {
  const mark = retry && findMark(turn, retry.mark);
  if (mark && mark.request !== retry.request)
    throw new ApiError(422, "This Idempotency-Key was used for another request.");
  return mark?.callId;
}

export function noteMade(turn: Turn, retry: Retry | undefined, id: string): void {
  if (retry) setMark(turn, { key: retry.mark, callId: id, request: retry.request, made: true });
}

/**
 * Puts what a task reads before the origin check, the first time that it does. `identity` names the one version that
 * was read. Gives the digest for the audit entry, or nothing if the task has read it before.
 */
export function noteReading(turn: Turn, task: TaskRow, identity: string, source: string, value: Json): string | null {
  const key = markKey(task.id, `reading\n${identity}`);
  if (findMark(turn, key)) return null;
  setMark(turn, { key, callId: task.id, request: null, made: false });
  const reading = turn.bodies.pack({ agent: task.agent, source, value } satisfies Reading);
  putReading(turn, task, reading);
  return reading.digest;
}
