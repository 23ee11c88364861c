import type { RuleDocument } from "@/lib/contracts/rules";
import { clip } from "../arguments/check";
import type { Objection } from "../types";
import type { Fault } from "./values";

const MAX_CONDITION_LENGTH = 300;

export function objectionOf({ name, when, message }: RuleDocument, verdict: Objection["verdict"]): Objection {
  const fact = `The rule ${name} ${verdict === "deny" ? "denies this call" : "holds this call for a reviewer"}`;
  const condition = clip(String(when).replace(/\s+/g, " ").trim(), MAX_CONDITION_LENGTH);
  const next = verdict === "deny" ? "Do not try it again as it is: tell the user." : "Wait for the answer.";
  return {
    verdict,
    code: "rule",
    rule: name,
    message: `${fact}${when === true ? "" : `, because ${condition}`}.${message ? ` ${message}` : ""}`,
    agentMessage: `${fact}. ${message ?? next}`,
  };
}

/** `subject` is "rule NAME" or "total NAME". */
export function errorOf(rule: string, subject: string, fault: Fault): Objection {
  const fact = `The ${subject} cannot be evaluated: ${clip(fault.message, 300)}.`;
  return {
    verdict: "deny",
    code: "rule_error",
    rule,
    message: `${fact} The call is denied, since an error never allows.`,
    agentMessage: `${fact} Correct the arguments if that is the cause, or tell the user.`,
  };
}
