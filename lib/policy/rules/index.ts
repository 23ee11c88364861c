import { parse } from "@marcbachmann/cel-js";
import type { PolicyDocument } from "@/lib/contracts/policy";
import type { Call, Charge, Facts, Objection, ReportFault } from "../types";

export interface Judgement {
  objections: readonly Objection[];
  allowedBy?: string;
  charges: readonly Charge[];
}

export interface Rules {
  judge(call: Call, facts: Facts): Judgement;
}

export function compileRules(document: PolicyDocument, report: ReportFault): Rules {
  if (document.totals) report(["totals"], "is not supported yet");
  const rules = (document.rules ?? []).map((rule) => ({ ...rule, test: parse(String(rule.when)) }));
  return {
    judge({ tool, args }, { task, nowMs }) {
      const objections: Objection[] = [];
      let allowedBy: string | undefined;
      for (const { name, tools, agents, test, then } of rules) {
        if (tools?.includes(tool) === false || agents?.includes(task.agent) === false) continue;
        const message = `The rule ${name} stops this call.`;
        try {
          if (test({ ...task, tool, args, now: new Date(nowMs) }) === false) continue;
          if (then === "allow") allowedBy ??= name;
          else objections.push({ verdict: then, code: "rule", rule: name, message, agentMessage: message });
        } catch {
          objections.push({ verdict: "deny", code: "rule_error", rule: name, message, agentMessage: message });
        }
      }
      return { objections, allowedBy, charges: [] };
    },
  };
}
