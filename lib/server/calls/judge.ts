import { decide, type Ruling } from "@/lib/policy/decide";
import type { Call, Facts } from "@/lib/policy/types";
import type { Turn } from "../ledger/turn";
import { policyOf } from "../policy/current";
import { factsOf } from "../tasks/standing";
import type { KnownTask } from "../tasks/store";
import type { EvidenceFor } from "./evidence";
import { totalOf } from "./totals";

export function judge(turn: Turn, task: KnownTask, call: Call, evidenceFor: EvidenceFor, asks?: Facts["asks"]): Ruling {
  const { policy } = policyOf(turn);
  const facts: Facts = {
    nowMs: turn.nowMs,
    task: factsOf(turn, task),
    asks,
    total: (key, withinMs) => totalOf(turn, key, withinMs),
    evidence: () => evidenceFor(task.rootId, policy),
  };
  return decide(policy, facts, call);
}
