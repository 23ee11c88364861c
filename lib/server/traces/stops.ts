import type { StopCount } from "@/lib/contracts/browsing";
import type { ReasonCode } from "@/lib/contracts/words";
import { explanationOf } from "../calls/answers";

/** Of the call `c`. A review changes a held call's reason, and only its findings still say why it was held. */
export const STOP_COLUMNS = `c.state, c.reason, c.rule, c.quorum IS NOT NULL AS held,
  CASE WHEN c.quorum IS NOT NULL THEN c.explanation END AS explanation`;

export interface StopColumns {
  state: string;
  reason: ReasonCode;
  rule: string | null;
  held: boolean;
  explanation: Uint8Array | null;
}

/** Why a call did not run at once, if it did not. */
export function stopOf({
  state,
  reason,
  rule,
  held,
  explanation,
}: StopColumns): Pick<StopCount, "stopped" | "reason" | "rule"> | undefined {
  if (!held) return state === "denied" ? { stopped: "deny", reason, rule } : undefined;
  const findings = explanation ? explanationOf({ explanation, tool: "", tier: null }).findings : [];
  const first = findings.find((finding) => (finding.rule ?? null) === rule) ?? findings[0];
  return { stopped: "hold", reason: state === "held" ? reason : (first?.code ?? reason), rule };
}
