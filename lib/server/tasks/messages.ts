import { type Body, compress, pack, packJson } from "../bodies";
import { clearStrikes } from "../calls/trees";
import type { AgentCaller } from "../http/credentials";
import { ApiError } from "../http/problem";
import type { Turn } from "../ledger/turn";
import type { Services } from "../services";
import { ownTask, requireOpen } from "./standing";
import { MESSAGES, type TaskRow } from "./store";

/** `goal` and `message` are the user's own words. A `delegated` goal was written by a model. */
export type MessageKind = "goal" | "message" | "delegated";

const TITLE_LENGTH = 500;

export function packTitle(goal: string): Body {
  const start = [...goal.slice(0, TITLE_LENGTH * 2 + 1)];
  return pack(start.length > TITLE_LENGTH ? `${start.slice(0, TITLE_LENGTH).join("")}…` : goal);
}

export const packText = (text: string): Promise<Body> => compress(packJson(JSON.stringify(text)));

export function putMessage(turn: Turn, task: TaskRow, kind: MessageKind, text: Body["bytes"]): void {
  turn.insert(MESSAGES, { id: turn.newId(), rootId: task.rootId, taskId: task.id, kind, text, createdAt: turn.now });
}

export function hearUser(turn: Turn, task: TaskRow, text: Body): void {
  putMessage(turn, task, "message", text.bytes);
  clearStrikes(turn, task.rootId);
  turn.record({ type: "task.message", tree: task.rootId, task: task.id, text: text.digest });
}

export async function addMessage(
  { ledger }: Services,
  caller: AgentCaller,
  taskId: string,
  text: string,
): Promise<object> {
  const body = await packText(text);
  return ledger.run((turn) => {
    const task = requireOpen(turn, ownTask(turn, caller, taskId));
    if (task.id !== task.rootId)
      throw new ApiError(403, "Only a root task takes messages: a sub-task has no user of its own.");
    hearUser(turn, task, body);
    return {};
  }, body.bytes.length);
}
