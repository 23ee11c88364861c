import type { CallState, ReasonCode, Role, Verdict } from "@/lib/contracts/words";
import type { AlertEntry } from "../alerts/entries";
import type { AuditEntry } from "../audit/entries";
import type { BrakeEntry } from "../brakes/entries";
import type { SharingEntry } from "../sharing/entries";
import type { TraceEntry } from "../traces/entries";

/** A person's id, `admin token`, or `link` for a one-time link. */
export type Actor = string;

interface OfTask {
  tree: string;
  task: string;
}

interface OfCall extends OfTask {
  call: string;
}

interface Judged {
  verdict: Verdict;
  reason: ReasonCode;
  rule?: string;
  policy: number;
  explanation?: string;
}

/**
 * What the audit log records. The chain can never be edited, so it holds nothing that may have to be erased: `args`,
 * `goal`, `text`, `report`, `note`, `explanation` and `attributes` are digests of bodies, and people are ids.
 */
export type Entry =
  | BrakeEntry
  | TraceEntry
  | AuditEntry
  | SharingEntry
  | AlertEntry
  | ({ type: "call.asked"; agent: string; tool: string; args: string; argsHash: string; expiresAt?: Date } & OfCall &
      Judged)
  | ({ type: "call.askedAgain"; verdict: Verdict; reason: ReasonCode } & OfCall)
  | ({ type: "call.reviewed"; by: Actor; decision: string; argsHash: string; state: CallState; note?: string } & OfCall)
  | ({ type: "call.claimed" } & OfCall & Judged)
  | ({ type: "call.closed"; state: CallState; reason: ReasonCode } & OfCall)
  | ({ type: "call.finished"; failed: boolean; report: string } & OfCall)
  | ({ type: "task.started"; agent: string; key: string; parent?: string; goal?: string; attributes?: string } & OfTask)
  | ({ type: "task.joined"; key: string; attributes?: string } & OfTask)
  | ({ type: "task.message"; text: string } & OfTask)
  | ({ type: "task.delegated"; agent: string; goal: string } & OfTask)
  | ({ type: "task.reset"; by: Actor; tool?: string } & OfTask)
  | ({ type: "task.ended"; failed: boolean } & OfTask)
  | { type: "policy.saved"; by: Actor; version: number; source: string }
  | { type: "key.created" | "key.revoked"; by: Actor; agent: string; key: string }
  | { type: "person.added" | "person.changed"; by: Actor; person: string; role: Role }
  | { type: "person.removed" | "person.recovered" | "person.signedOut"; by: Actor; person: string }
  | { type: "person.signedIn"; person: string; through: "console" | "token"; canReview: boolean }
  | { type: "person.signInFailed"; person?: string };
