import type { VetoAnswer } from "@/lib/contracts/brakes";
import { auditCompletion, auditSilence, type Shortfall } from "@/lib/policy/brakes/audit";
import { treeGauge } from "@/lib/policy/brakes/types";
import { raise } from "../alerts/raise";
import { settleTree } from "../calls/holds";
import type { Veto } from "../database/generated/client";
import type { TaskCaller } from "../http/credentials";
import { ApiError } from "../http/problem";
import type { Source } from "../ledger/memory";
import { table } from "../ledger/table";
import type { Turn } from "../ledger/turn";
import { policyOf } from "../policy/current";
import { hasEnded, requireOpen, taskOfToken } from "../tasks/standing";
import { type KnownTask, tasks } from "../tasks/store";
import { alarmAgent } from "./careful";
import { situationOf, TurnGauges } from "./situation";

const VETOES = table<Veto>("Veto", {
  id: "uuid",
  rootId: "uuid",
  by: "text",
  reason: "bytea",
  confirmed: "bool",
  createdAt: "timestamptz",
})("id");

export const HAS_SIDE_EFFECT = "state = 'running' AND effect IS DISTINCT FROM 'read'";

/** Read once, for a veto, and never kept. */
const summaries: Source<{ agents: string[]; effects: string[] }> = {
  async load(client, rootIds) {
    const { rows } = await client.query<{ agents: string[]; effects: string[] }>(
      `SELECT ARRAY(SELECT DISTINCT agent FROM "Task" WHERE "rootId" = root) AS agents,
         ARRAY(SELECT tool || ' × ' || count(*) FROM "Call" WHERE "rootId" = root AND ${HAS_SIDE_EFFECT}
               GROUP BY tool ORDER BY count(*) DESC LIMIT 30) AS effects
       FROM unnest($1::uuid[]) AS root`,
      [rootIds],
    );
    return rows;
  },
  isStale: () => true,
};

function recordVeto(turn: Turn, rootId: string, by: string, text: string, confirmed: boolean): void {
  const [id, reason] = [turn.newId(), turn.bodies.pack(text)];
  turn.insert(VETOES, { id, rootId, by, reason: reason.bytes, confirmed, createdAt: turn.now });
  turn.record({ type: "brake.vetoed", by, tree: rootId, veto: id, confirmed, reason: reason.digest });
}

/** Stops the whole tree, for good. `rule` is the auditing agent, or the place in the policy whose numbers were missed. */
export function veto(
  turn: Turn,
  { rootId, agent }: { rootId: string; agent: string },
  { rule, reason }: Shortfall,
): void {
  const gauges = new TurnGauges(turn);
  const tree = gauges.get(treeGauge(rootId));
  if (tree?.vetoed) return;
  const { agents, effects } = turn.get(summaries, rootId);
  gauges.set(treeGauge(rootId), { ...tree, vetoed: true });
  recordVeto(turn, rootId, rule, reason, true);
  const undo =
    effects.length > 0 ? `Side effects so far, to be undone: ${effects.join(", ")}.` : "It has had no side effects.";
  raise(turn, {
    level: "CRITICAL",
    kind: "veto",
    subject: rootId,
    message: `${rule} vetoed a task tree: ${reason}\n${undo}`,
    agent,
    rootId,
  });
  for (const each of agents) alarmAgent(turn, each, "veto");
  settleTree(turn, rootId);
}

/** Before a task ends: its plan, and those of the open tasks below it, must have been carried out. */
export function auditEnding(turn: Turn, task: KnownTask): void {
  const planners = new TurnGauges(turn).get(treeGauge(task.rootId))?.planners ?? [];
  for (const planner of turn.getAll(tasks, planners) as KnownTask[]) {
    const isEnding = (planner.id === task.id || planner.ancestors.includes(task.id)) && !hasEnded(turn, planner);
    const shortfall = isEnding && auditCompletion(policyOf(turn).policy, situationOf(turn, planner));
    if (shortfall) veto(turn, planner, shortfall);
  }
  const silence = task.id === task.rootId && auditSilence(policyOf(turn).policy, new TurnGauges(turn), task.id);
  if (silence) veto(turn, task, silence);
}

/** An auditor may still look once its tree is halted or vetoed. */
export function auditorTask(turn: Turn, caller: TaskCaller): KnownTask {
  const task = requireOpen(turn, taskOfToken(turn, caller));
  if (policyOf(turn).policy.agents.get(task.agent)?.brakes.auditor) return task;
  throw new ApiError(403, `The agent ${task.agent} is not an auditor: see agents.${task.agent}.auditor.`);
}

export function vetoAsAuditor(turn: Turn, caller: TaskCaller, reason: string): VetoAnswer {
  const task = auditorTask(turn, caller);
  const { rootId, agent } = task;
  const gauges = new TurnGauges(turn);
  const tree = gauges.get(treeGauge(rootId));
  const doubtedBy = tree?.doubtedBy ?? [];
  const needsSecond =
    policyOf(turn).policy.agents.get(agent)?.brakes.auditor?.confirm && doubtedBy.every((other) => other === agent);
  if (tree?.vetoed || !needsSecond) {
    veto(turn, task, { rule: agent, reason });
    return { state: "vetoed" };
  }
  if (doubtedBy.length === 0) {
    gauges.set(treeGauge(rootId), { ...tree, doubtedBy: [agent] });
    recordVeto(turn, rootId, agent, reason, false);
    raise(turn, {
      level: "WARN",
      kind: "veto_unconfirmed",
      subject: agent,
      message: `${agent} wants a veto, which needs a second auditor: ${reason}`,
      agent,
      rootId,
    });
  }
  return { state: "awaiting_confirmation" };
}
