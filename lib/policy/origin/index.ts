import type { PolicyDocument } from "@/lib/contracts/policy";
import type { Call, Facts, Objection, ReportFault } from "../types";

export type OriginCheck = (call: Call, facts: Facts) => readonly Objection[];

export function compileOrigin(document: PolicyDocument, report: ReportFault): OriginCheck {
  for (const [name, tool] of Object.entries(document.tools ?? {})) {
    if (tool.tier === "medium" && !tool.targets)
      report(["tools", name], "is tier medium, so it must list its targets, or []");
  }
  return ({ tool }, facts) => {
    if (!facts.evidence().anyCallStarted && !document.agents?.[facts.task.rootAgent]?.servesPublic) return [];
    const message = `Nothing vouches for the targets of ${tool}.`;
    return [{ verdict: "hold", code: "unvouched", rule: `tools.${tool}.targets`, message, agentMessage: message }];
  };
}
