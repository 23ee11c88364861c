// The server's shapes for teams of agents. The build checks that they agree.
import type { Decision, Json, JsonObject, Reason, ReasonCode, Tool } from "../wire.js";

export interface ContextEntry<Value = Json> {
  region: string;
  key: string;
  value: Value;
  /** A starting value from the policy has version 0, and the first write makes 1. */
  version: number;
  author: { kind: "agent"; agent: string; taskId: string } | { kind: "person"; personId: string } | { kind: "policy" };
}

export interface AgentMessage<Body = Json> {
  id: string;
  /** Set by the server, from the sender's credential. */
  from: string;
  fromTaskId: string;
  to: string;
  body: Body;
  sentAt: string;
}

export interface PlanStep {
  tool: string;
  /** An argument that is named must match exactly. Those left out are free. */
  args?: JsonObject;
  /** The default is 1. */
  count?: number;
}

export interface Forecast {
  /** For each step, the worst verdict that its calls would get. */
  steps: { tool: string; verdict: Decision["verdict"]; reason: Reason }[];
  fitsBudget: boolean;
  /** Of the plan itself: `hold` while it needs acceptance. */
  verdict: Decision["verdict"];
  reason: Reason;
}

export interface PendingPlan {
  id: string;
  agent: string;
  calls: Required<PlanStep>[];
  argsHash: string;
  expiresAt: string;
}

type Use = Record<"calls" | "tokens" | "cost" | "durationMs", number>;

export interface TreeReport {
  rootTaskId: string;
  /** Of the calls that have reported. Rates are from 0 to 1, and null before the first. */
  figures: {
    finished: number;
    failed: number;
    abnormal: number;
    successRate: number | null;
    abnormalShare: number | null;
  };
  plans: { taskId: string; planned: number; started: number; succeeded: number; acceptedBy: string | null }[];
  budgets: { rule: string; limit: Partial<Use>; used: Use }[];
  veto: { by: string; reason: string; at: string; confirmed: boolean } | null;
  /** The latest 200 calls that may have changed something, newest first, which is the order to undo them in. */
  sideEffects: {
    callId: string;
    agent: string;
    tool: string;
    effect: Tool["effect"] | null;
    args: JsonObject | null;
    state: "running" | "succeeded" | "failed";
    effects: Json[] | null;
  }[];
  sideEffectCount: number;
}

export interface TreeCall {
  id: string;
  taskId: string;
  agent: string;
  tool: string;
  args: JsonObject;
  state: "denied" | "held" | "approved" | "running" | "succeeded" | "failed" | "rejected" | "expired" | "cancelled";
  verdict: Decision["verdict"];
  code: ReasonCode;
  createdAt: string;
  finishedAt?: string;
  result?: Json;
  error?: Json;
  status?: number;
  /** The size of a result or error that was too large to list. */
  omittedBytes?: number;
}

export interface VetoAnswer {
  /** `awaiting_confirmation` until a second auditor sends its own veto. */
  state: "vetoed" | "awaiting_confirmation";
}
