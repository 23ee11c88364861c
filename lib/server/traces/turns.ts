import type { NewTurn, TraceSpan } from "@/lib/contracts/traces";
import { compress } from "../bodies";
import { spend } from "../brakes/spend";
import { findMark, markKey, setMark } from "../calls/marks";
import type { ModelTurn } from "../database/generated/client";
import type { TaskCaller } from "../http/credentials";
import { ApiError } from "../http/problem";
import { table } from "../ledger/table";
import { currentPolicy } from "../policy/current";
import { sign } from "../secret";
import { ASIDE_FROM_LENGTH, packAside } from "../secrets/aside";
import { markedNames } from "../secrets/marked";
import type { Services } from "../services";
import { taskOfToken } from "../tasks/standing";
import { spentOf } from "./spent";

export interface TurnHead extends Pick<TraceSpan, "model" | "failed" | "tokens" | "cost"> {
  callIds?: string[];
}

const TURNS = table<ModelTurn>("ModelTurn", {
  id: "uuid",
  rootId: "uuid",
  taskId: "uuid",
  agent: "text",
  head: "bytea",
  body: "bytea",
  startedAt: "timestamptz",
  endedAt: "timestamptz",
})("id");

/** A task that has ended still takes turns: its last is often reported late, and was paid for all the same. */
export async function reportTurn(
  { keys, bodies, ledger }: Services,
  caller: TaskCaller,
  reported: NewTurn,
  retryKey: string | undefined,
): Promise<{ id: string }> {
  const { model, startedAt, durationMs, error, usage, callIds } = reported;
  const names = markedNames((await currentPolicy(ledger)).policy);
  const [json, options] = [JSON.stringify(reported), { names, fromOutside: true }];
  const body = await (json.length < ASIDE_FROM_LENGTH
    ? compress(bodies.pack(reported, options))
    : packAside(keys, { json, options }));
  const head = bodies.pack({
    model: model ?? undefined,
    failed: error != null || undefined,
    callIds: callIds ?? undefined,
    ...spentOf(usage),
  } satisfies TurnHead);
  const retry = retryKey && {
    key: markKey(caller.taskId, `turn ${retryKey}`),
    request: sign(keys.args, json),
  };

  return ledger.run((turn) => {
    const task = taskOfToken(turn, caller);
    const earlier = retry && findMark(turn, retry.key);
    if (earlier) {
      if (earlier.request === retry.request) return { id: earlier.callId };
      throw new ApiError(422, "This Idempotency-Key was used for another turn. Draw a new one for each.");
    }
    const id = turn.newId();
    const startMs = startedAt ? Date.parse(startedAt) : turn.nowMs - (durationMs ?? 0);
    const endMs = durationMs == null ? Math.max(startMs, turn.nowMs) : startMs + durationMs;
    turn.insert(TURNS, {
      id,
      rootId: task.rootId,
      taskId: task.id,
      agent: task.agent,
      head: head.bytes,
      body: body.bytes,
      startedAt: new Date(startMs),
      endedAt: new Date(endMs),
    });
    if (usage) spend(turn, task, usage);
    if (retry) setMark(turn, { ...retry, callId: id, made: true });
    turn.record({ type: "turn.reported", tree: task.rootId, task: task.id, turn: id, body: body.digest });
    return { id };
  }, body.bytes.length);
}
