import type { Json, JsonObject } from "@/lib/contracts/common";
import type { Policy } from "../compile";

export type EvidenceEvent =
  | { kind: "words"; text: string }
  | { kind: "started"; callId: string; agent: string; tool: string; args: JsonObject }
  | { kind: "approved"; callId: string; tool: string; args: JsonObject }
  | { kind: "finished"; callId: string; result?: Json; error?: Json }
  | { kind: "delegated"; goal: string };

/** What one task tree has seen. */
export class Evidence {
  bytes = 1000;
  anyCallStarted = false;

  constructor(readonly policy: Policy) {}

  add(event: EvidenceEvent): void {
    if (event.kind === "started") this.anyCallStarted = true;
  }
}
