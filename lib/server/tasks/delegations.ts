import { LIMITS } from "@/lib/contracts/limits";
import type { Delegate } from "@/lib/contracts/tasks";
import { allowanceOf } from "@/lib/policy/brakes/budgets";
import { compress } from "../bodies";
import { requireUnstopped } from "../brakes/situation";
import { FROM_OUTSIDE } from "../calls/masking";
import type { AgentCaller, TaskCaller } from "../http/credentials";
import { ApiError } from "../http/problem";
import type { Turn } from "../ledger/turn";
import { policyOf } from "../policy/current";
import type { Services } from "../services";
import { digest, newToken } from "../tokens";
import { anyRevoked, hasEnded, taskById, taskOfToken } from "./standing";
import { type DelegationRow, DELEGATIONS, delegations, type KnownTask } from "./store";

const LIFETIME_MS = 5 * 60_000;

/** Checked when the delegation is made, and again when it is redeemed. */
function checkMayDelegate(turn: Turn, parent: KnownTask, agent: string): void {
  if (hasEnded(turn, parent)) throw new ApiError(403, "The delegating task has ended.");
  requireUnstopped(turn, parent);
  if (!policyOf(turn).policy.agents.get(parent.agent)?.delegatesTo.has(agent)) {
    throw new ApiError(
      403,
      `The agent ${parent.agent} may not delegate to ${agent}: see agents.${parent.agent}.delegatesTo.`,
    );
  }
  if (parent.ancestors.length + 1 >= LIMITS.treeDepth) {
    throw new ApiError(403, `A task tree is at most ${LIMITS.treeDepth} deep. Do the work in this task.`);
  }
}

export async function delegate(
  { ledger, bodies }: Services,
  caller: TaskCaller,
  { agent, goal, tools, budget }: Delegate,
): Promise<{ delegation: string; expiresAt: Date }> {
  const text = await compress(bodies.pack(goal, FROM_OUTSIDE));
  const { token, hash } = newToken("delegation");
  return ledger.run((turn) => {
    const parent = taskOfToken(turn, caller);
    checkMayDelegate(turn, parent, agent);
    const expiresAt = new Date(turn.nowMs + LIFETIME_MS);
    const row = {
      hash,
      parentId: parent.id,
      rootId: parent.rootId,
      budget: budget ? allowanceOf(budget) : null,
      agent,
      goal: text.bytes,
      tools: tools?.map((tool) => bodies.maskText(tool)) ?? null,
      keyIds: caller.keyIds,
      expiresAt,
      redeemedAs: null,
    };
    turn.insert(DELEGATIONS, row);
    turn.set(delegations, hash, row);
    turn.record({ type: "task.delegated", tree: parent.rootId, task: parent.id, agent, goal: text.digest });
    return { delegation: token, expiresAt };
  }, text.bytes.length);
}

export function redeem(
  turn: Turn,
  caller: AgentCaller,
  token: string,
  taskId: string,
): { delegation: DelegationRow; parent: KnownTask } {
  const delegation = turn.get(delegations, digest(token));
  if (delegation?.agent !== caller.agent)
    throw new ApiError(403, `This delegation is unknown, or was not made for ${caller.agent}.`);
  if (delegation.redeemedAs) throw new ApiError(403, "This delegation has been redeemed.");
  if (turn.hasPassed(delegation.expiresAt))
    throw new ApiError(403, "This delegation has expired: it lasts five minutes.");
  if (anyRevoked(turn, delegation.keyIds)) throw new ApiError(403, "The key behind this delegation was revoked.");
  const parent = taskById(turn, delegation.parentId);
  checkMayDelegate(turn, parent, caller.agent);
  const redeemed = { ...delegation, redeemedAs: taskId };
  turn.update(DELEGATIONS, redeemed);
  turn.set(delegations, delegation.hash, redeemed);
  return { delegation, parent };
}
