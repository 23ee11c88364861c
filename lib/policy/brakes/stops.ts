import type { Objection } from "../types";
import { haltKey, type Situation, treeGauge } from "./types";

function stopped(code: "halted" | "vetoed", rule: string, message: string): Objection {
  return { verdict: "deny", code, rule, message, agentMessage: `${message} Stop, and tell the user.` };
}

function halted({ halts, line }: Situation, tool: string | undefined): Objection | undefined {
  if (halts.size === 0) return undefined;
  if (halts.has(haltKey("all", ""))) return stopped("halted", "halts.all", "A person has halted all agents.");
  // What a halted agent has delegated is its work too.
  const agent = line.find((link) => halts.has(haltKey("agent", link.agent)))?.agent;
  if (agent) return stopped("halted", "halts.agent", `A person has halted the agent ${agent}.`);
  if (tool && halts.has(haltKey("tool", tool)))
    return stopped("halted", "halts.tool", `A person has halted the tool ${tool}.`);
  if (line.some(({ id }) => halts.has(haltKey("task", id))))
    return stopped("halted", "halts.task", "A person has halted this task.");
  return undefined;
}

/** A halt or a veto. It binds whatever else would let the task go on, observe mode and approvals included. */
export function checkStop(situation: Situation, tool?: string): Objection | undefined {
  const isVetoed = situation.gauges.get(treeGauge(situation.rootId))?.vetoed;
  return (
    halted(situation, tool) ??
    (isVetoed ? stopped("vetoed", "audit", "An auditor has vetoed this task tree.") : undefined)
  );
}
