import type { NewHalt, Reserve } from "@/lib/contracts/brakes";
import type { Json } from "@/lib/contracts/common";
import type { Objection } from "../types";

/** The key of one stored value of that type. */
export type Gauge<Value> = string & { value?: Value };

export interface Gauges {
  get<Value>(key: Gauge<Value>): Value | null;
  set<Value>(key: Gauge<Value>, value: NoInfer<Value> | null): void;
}

export interface Allowance {
  calls?: number;
  tokens?: number;
  cost?: number;
  durationMs?: number;
}

export interface TaskLink {
  id: string;
  agent: string;
  budget: Allowance | null;
  createdAt: Date;
}

/** Where a task stands, for the brakes. Checks only read its gauges; they change when a call starts or finishes. */
export interface Situation {
  nowMs: number;
  rootId: string;
  agent: string;
  /** From the root down to the task itself. */
  line: readonly TaskLink[];
  /** By `haltKey`. */
  halts: ReadonlySet<string>;
  gauges: Gauges;
  /** A keyed digest, so that a plan keeps no argument. */
  fingerprint: (value: Json) => string;
  reserve?: Reserve;
  /** For a plan's forecast, which waits for nothing and is outside no plan. */
  isForecast?: boolean;
}

/** What is stored with a running call, to settle with the brakes when it reports. */
export interface Ticket {
  hosts?: string[];
  reserve?: Reserve;
  step?: { taskId: string; planId: string; index: number };
}

export interface Wait extends Objection {
  retryAfterMs: number;
}

export interface TreeState {
  vetoed?: boolean;
  /** Auditors whose finding waits for a second. */
  doubtedBy?: string[];
  /** The tasks that have a plan. */
  planners?: string[];
  topUp?: Allowance;
}

export const treeGauge = (rootId: string): Gauge<TreeState> => `tree\n${rootId}`;

export const haltKey = (scope: NewHalt["scope"], target: string): string => `${scope}\n${target}`;

export const inSeconds = (ms: number): string => `${Math.ceil(ms / 100) / 10} s`;
