import type { Decision, Finding } from "@/lib/contracts/calls";
import type { JsonObject } from "@/lib/contracts/common";
import type { TaskCaller } from "../http/credentials";
import { notFound } from "../http/problem";
import type { Turn } from "../ledger/turn";
import { policyOf } from "../policy/current";
import { taskOfToken } from "../tasks/standing";
import type { KnownTask } from "../tasks/store";
import { answerAgain } from "./again";
import { decisionOf, explain, explanationOf, VERDICT_OF } from "./answers";
import type { EvidenceFor } from "./evidence";
import { callById, changeHold, closeHold, deadlineFor, ofCall } from "./holds";
import { judge } from "./judge";
import { argumentsOf, type KnownCall } from "./store";
import { charge } from "./totals";

/** Another task's call is reported as missing, so that ids cannot be probed. */
export function ownCall(turn: Turn, caller: TaskCaller, id: string): { task: KnownTask; call: KnownCall } {
  const task = taskOfToken(turn, caller);
  const call = callById(turn, id);
  if (call?.taskId !== task.id) throw notFound("call in this task");
  return { task, call };
}

const sameGround = (a: Finding, b: Finding): boolean =>
  a.code === b.code && a.rule === b.rule && a.argument === b.argument;

/** The policy, or what the task has done, may have changed since the approval. */
function judgeAgain(
  turn: Turn,
  task: KnownTask,
  call: KnownCall,
  claimKey: string | undefined,
  evidenceFor: EvidenceFor,
): KnownCall {
  const args = turn.bodies.unpackWhole<JsonObject>(turn.get(argumentsOf, call.id) as Uint8Array);
  const ruling = judge(turn, task, { tool: call.tool, args }, evidenceFor);
  const { version, policy } = policyOf(turn);
  const { tier = null, effect = null } = policy.tools.get(call.tool) ?? {};
  const judged = { policyVersion: version, tier, effect };

  const reviewed = explanationOf(call);
  const isNewGround = ruling.objections.some(
    (objection) => !reviewed.findings.some((finding) => sameGround(finding, objection)),
  );
  const votes = call.approvedBy ?? [];
  const reopens = ruling.verdict === "hold" && (isNewGround || ruling.quorum > votes.length);
  const runs = ruling.verdict !== "deny" && !reopens;
  const explanation = turn.bodies.pack(runs ? reviewed : explain(ruling));

  let change: Partial<KnownCall> = { state: "running", claimKey: claimKey ?? null, claimedAt: turn.now };
  if (runs) charge(turn, ruling.charges);
  else change = { state: "denied", reason: ruling.reason.code, rule: ruling.reason.rule ?? null };
  if (reopens)
    change = {
      ...change,
      state: "held",
      quorum: ruling.quorum,
      approvedBy: isNewGround ? [] : votes,
      expiresAt: deadlineFor(turn, call.tool),
    };

  const changed = changeHold(turn, call, { ...judged, ...change, explanation: explanation.bytes });
  const { state, reason, rule } = changed;
  turn.record({
    type: "call.claimed",
    ...ofCall(call),
    verdict: VERDICT_OF[state],
    reason,
    rule: rule ?? undefined,
    policy: version,
    explanation: explanation.digest,
  });
  return changed;
}

export function claim(
  turn: Turn,
  caller: TaskCaller,
  id: string,
  claimKey: string | undefined,
  evidenceFor: EvidenceFor,
): Decision {
  const { task, call } = ownCall(turn, caller, id);
  if (call.state === "approved") return decisionOf(judgeAgain(turn, task, call, claimKey, evidenceFor));
  return call.state === "running" ? answerAgain(turn, task, call, call.claimKey === claimKey) : decisionOf(call);
}

export function cancel(turn: Turn, caller: TaskCaller, id: string): Decision {
  const { task, call } = ownCall(turn, caller, id);
  if (call.state === "running") return answerAgain(turn, task, call, false);
  return decisionOf(
    call.expiresAt ? closeHold(turn, call, "cancelled", "cancelled", "The agent cancelled this call.") : call,
  );
}
