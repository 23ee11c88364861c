import { PLAN_TOOL } from "@/lib/contracts/brakes";
import type { Decision, Finding } from "@/lib/contracts/calls";
import type { JsonObject } from "@/lib/contracts/common";
import { checkWaits } from "@/lib/policy/brakes/start";
import type { Tool } from "@/lib/policy/compile";
import { isWait } from "@/lib/policy/counting";
import { decide } from "@/lib/policy/decide";
import { votesOn } from "../approvals/votes";
import type { TaskCaller } from "../http/credentials";
import { notFound } from "../http/problem";
import type { Turn } from "../ledger/turn";
import { policyOf } from "../policy/current";
import { taskOfToken } from "../tasks/standing";
import type { KnownTask } from "../tasks/store";
import { answerAgain } from "./again";
import { decisionOf, explain, explanationOf, VERDICT_OF } from "./answers";
import type { EvidenceFor } from "./evidence";
import { callById, changeHold, closeHold, deadlineFor, ofCall, standingOf } from "./holds";
import { factsFor, startRunning } from "./judge";
import { maskArguments, maskRuling } from "./masking";
import { argumentsOf, type Explanation, type KnownCall } from "./store";

/** Another task's call is reported as missing, so that ids cannot be probed. */
export function ownCall(turn: Turn, caller: TaskCaller, id: string): { task: KnownTask; call: KnownCall } {
  const task = taskOfToken(turn, caller);
  const call = callById(turn, id);
  if (call?.taskId !== task.id) throw notFound("call in this task");
  return { task, call };
}

const sameGround = (a: Finding, b: Finding): boolean =>
  a.code === b.code && a.rule === b.rule && a.argument === b.argument;

function recordClaim(turn: Turn, call: KnownCall, change: Partial<KnownCall>, explanation: Explanation): Decision {
  const { bytes } = turn.bodies.pack(explanation);
  const { version, policy } = policyOf(turn);
  const { tier = call.tier, effect = call.effect } = policy.tools.get(call.tool) ?? {};
  const changed = changeHold(turn, call, { ...change, policyVersion: version, tier, effect, explanation: bytes });
  turn.record({
    type: "call.claimed",
    ...ofCall(call),
    verdict: VERDICT_OF[changed.state],
    policy: version,
    tier: tier ?? undefined,
    effect: effect ?? undefined,
    ...standingOf(changed),
  });
  return decisionOf(changed);
}

/** The policy, or what the task has done, may have changed since the approval. */
function judgeAgain(
  turn: Turn,
  task: KnownTask,
  call: KnownCall,
  claimKey: string | undefined,
  evidenceFor: EvidenceFor,
): Decision {
  const reviewed = explanationOf(call);
  const running = { state: "running", claimKey: claimKey ?? null, claimedAt: turn.now } as const;
  if (call.tool === PLAN_TOOL) return recordClaim(turn, call, running, reviewed);

  const { policy } = policyOf(turn);
  const asked = {
    tool: call.tool,
    args: turn.bodies.unpackWhole<JsonObject>(turn.get(argumentsOf, call.id) as Uint8Array),
  };
  const facts = factsFor(turn, task, evidenceFor, undefined, call.ticket?.reserve);
  const ruling = decide(policy, facts, asked);
  const explained = (): Explanation => explain(maskRuling(ruling, maskArguments(turn, asked)));
  const because = { reason: ruling.reason.code, rule: ruling.reason.rule ?? null };
  if (ruling.verdict === "deny" && !isWait(ruling.reason.code))
    return recordClaim(turn, call, { state: "denied", ...because }, explained());

  if (ruling.verdict === "hold") {
    const isNewGround = ruling.objections.some(
      (objection) => !reviewed.findings.some((finding) => sameGround(finding, objection)),
    );
    const votes = votesOn(turn, call);
    if (isNewGround || ruling.quorum > votes.length) {
      const review = {
        quorum: ruling.quorum,
        approvedBy: isNewGround ? [] : votes,
        expiresAt: deadlineFor(turn, call.tool),
      };
      return recordClaim(turn, call, { state: "held", ...because, ...review }, explained());
    }
  }

  const wait =
    ruling.verdict === "allow"
      ? undefined
      : checkWaits(policy, facts.brakes, policy.tools.get(call.tool) as Tool, asked);
  if (wait)
    return {
      ...decisionOf(call),
      reason: { code: wait.code, message: wait.agentMessage, rule: wait.rule },
      retryAfterMs: wait.retryAfterMs,
    };
  return recordClaim(
    turn,
    call,
    { ...running, ticket: startRunning(turn, task, asked, call.id, ruling, call.ticket?.reserve) },
    reviewed,
  );
}

export function claim(
  turn: Turn,
  caller: TaskCaller,
  id: string,
  claimKey: string | undefined,
  evidenceFor: EvidenceFor,
): Decision {
  const { task, call } = ownCall(turn, caller, id);
  if (call.state === "approved") return judgeAgain(turn, task, call, claimKey, evidenceFor);
  return call.state === "running" ? answerAgain(turn, task, call, call.claimKey === claimKey) : decisionOf(call);
}

export function cancel(turn: Turn, caller: TaskCaller, id: string): Decision {
  const { task, call } = ownCall(turn, caller, id);
  if (call.state === "running") return answerAgain(turn, task, call, false);
  return decisionOf(
    call.expiresAt ? closeHold(turn, call, "cancelled", "cancelled", "The agent cancelled this call.") : call,
  );
}
