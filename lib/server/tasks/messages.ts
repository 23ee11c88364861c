import type { Json } from "@/lib/contracts/common";
import { type Bodies, type Body, compress, unpack } from "../bodies";
import { FROM_OUTSIDE } from "../calls/masking";
import { clearStrikes } from "../calls/trees";
import type { AgentCaller } from "../http/credentials";
import { ApiError } from "../http/problem";
import type { Turn } from "../ledger/turn";
import type { Services } from "../services";
import { ownTask, requireOpen } from "./standing";
import { MESSAGES, type TaskRow } from "./store";

/** `goal` and `message` are the user's own words. A `delegated` goal was written by a model. */
export type MessageKind = "goal" | "message" | "delegated" | "read";

const TITLE_LENGTH = 500;

/** Cut from the stored goal, since a secret that was cut in two would no longer be found. */
function titleOf(goal: Uint8Array): string {
  const start = [...unpack<string>(goal).slice(0, TITLE_LENGTH * 2 + 1)];
  return start.slice(0, TITLE_LENGTH).join("") + (start.length > TITLE_LENGTH ? "…" : "");
}

export const packTitle = (bodies: Bodies, goal: Uint8Array): Body["bytes"] => bodies.pack(titleOf(goal)).bytes;

export function putMessage(turn: Turn, task: TaskRow, kind: MessageKind, text: Body["bytes"]): void {
  turn.insert(MESSAGES, { id: turn.newId(), rootId: task.rootId, taskId: task.id, kind, text, createdAt: turn.now });
}

export function hearUser(turn: Turn, task: TaskRow, text: Body): void {
  putMessage(turn, task, "message", text.bytes);
  clearStrikes(turn, task.rootId);
  turn.record({ type: "task.message", tree: task.rootId, task: task.id, text: text.digest });
}

export async function addMessage(
  { ledger, bodies }: Services,
  caller: AgentCaller,
  taskId: string,
  text: string,
): Promise<object> {
  const body = await compress(bodies.pack(text, FROM_OUTSIDE));
  return ledger.run((turn) => {
    const task = requireOpen(turn, ownTask(turn, caller, taskId));
    if (task.id !== task.rootId)
      throw new ApiError(403, "Only a root task takes messages: a sub-task has no user of its own.");
    hearUser(turn, task, body);
    return {};
  }, body.bytes.length);
}

/** What an agent took in other than through a tool. The origin check treats it as a result that vouches for nothing. */
export interface Reading {
  agent: string;
  /** Shown in place of a tool's name, such as `context plan/interval`. */
  source: string;
  value: Json;
}

/** The caller records the audit entry. `reading` is a packed `Reading`. */
export const putReading = (turn: Turn, task: TaskRow, reading: Body): void =>
  putMessage(turn, task, "read", reading.bytes);
