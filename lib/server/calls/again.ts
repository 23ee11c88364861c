import type { Decision } from "@/lib/contracts/calls";
import { checkGrant } from "@/lib/policy/authority";
import { stopOf } from "../brakes/situation";
import type { Turn } from "../ledger/turn";
import { policyOf } from "../policy/current";
import { factsOf, hasEnded } from "../tasks/standing";
import type { KnownTask } from "../tasks/store";
import { alreadyRan, decisionOf, refusal, TASK_ENDED } from "./answers";
import { ofCall } from "./holds";
import type { KnownCall } from "./store";

function presentAnswer(turn: Turn, task: KnownTask, call: KnownCall, isRetry: boolean): Decision {
  if (hasEnded(turn, task)) return refusal(call, "task_ended", TASK_ENDED);
  if (call.state !== "running") return decisionOf(call);
  if (!isRetry || call.reportHash) return alreadyRan(call);
  // The first answer was lost, so the tool has not run, and a stop since then can still bind it.
  const stopped = stopOf(turn, task, call.tool) ?? checkGrant(policyOf(turn).policy, factsOf(turn, task), call.tool);
  return stopped ? refusal(call, stopped.code, stopped.agentMessage, stopped.rule) : decisionOf(call);
}

/** Answers a request about a call that exists. Only a retry of the very request that was allowed gets `allow` again. */
export function answerAgain(turn: Turn, task: KnownTask, call: KnownCall, isRetry: boolean): Decision {
  const decision = presentAnswer(turn, task, call, isRetry);
  turn.record({ type: "call.askedAgain", ...ofCall(call), verdict: decision.verdict, reason: decision.reason.code });
  return decision;
}
