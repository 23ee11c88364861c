import { settleTree } from "../calls/holds";
import type { AgentCaller, TaskCaller } from "../http/credentials";
import type { Turn } from "../ledger/turn";
import { hasEnded, ownTask } from "./standing";
import { conversationKey, conversations, putTask } from "./store";

export function endTask(turn: Turn, caller: AgentCaller | TaskCaller, id: string): object {
  const task = ownTask(turn, caller, id);
  if (hasEnded(turn, task)) return {};
  putTask(turn, { ...task, endedAt: turn.now }, "update");
  if (task.conversation) turn.set(conversations, conversationKey(task.agent, task.conversation), null);
  turn.record({ type: "task.ended", tree: task.rootId, task: id });
  settleTree(turn, task.rootId);
  return {};
}
