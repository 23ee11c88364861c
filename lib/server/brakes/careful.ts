import { alarm, carefulGauge } from "@/lib/policy/brakes/careful";
import { raise } from "../alerts/raise";
import { notFound } from "../http/problem";
import type { Actor } from "../ledger/entries";
import type { Turn } from "../ledger/turn";
import { policyOf } from "../policy/current";
import { TurnGauges } from "./situation";

export function alarmAgent(turn: Turn, agent: string, cause: "trip" | "veto"): void {
  if (!alarm(policyOf(turn).policy, new TurnGauges(turn), agent, turn.nowMs, cause)) return;
  turn.record({ type: "brake.careful", agent });
  const message = `${agent} is in careful mode, after ${cause === "veto" ? "a veto" : "repeated breaker trips"}.`;
  raise(turn, { level: "WARN", kind: "careful_mode", subject: agent, agent, message });
}

export function restoreAgent(turn: Turn, by: Actor, agent: string): object {
  if (!policyOf(turn).policy.agents.has(agent)) throw notFound("agent");
  new TurnGauges(turn).set(carefulGauge(agent), null);
  turn.record({ type: "brake.restored", by, agent });
  return {};
}
