import { z } from "zod";
import { Id, type Json, type JsonObject, label, Name, PageQuery, type Time } from "./common";
import { REASON_CODES, type ReasonCode, VERDICTS } from "./words";

/** `stray`: a result came for a call that was never allowed. `unreported`: an allowed call has given none. */
export const CALL_FLAGS = ["stray", "unreported"] as const;
export type CallFlag = (typeof CALL_FLAGS)[number];

const STOPS = ["deny", "hold"] as const;

const Moment = z
  .union(
    [z.iso.datetime({ offset: true }), z.iso.date()],
    "must be a date, or a time with its zone: 2027-01-31T09:00:00Z",
  )
  .transform((text) => Date.parse(text));

const CallFilter = z.strictObject({
  /** A root task gives the calls of its whole tree. */
  task: Id.optional(),
  verdict: z.enum(VERDICTS).optional(),
  reason: z.enum(REASON_CODES).optional(),
  agent: Name.optional(),
  user: label(320).optional(),
  tool: Name.optional(),
  rule: label(1000).optional(),
  /** The first verdict and its reason, whatever a review made of the call later. */
  stopped: z.enum(STOPS).optional(),
  stoppedFor: z.enum(REASON_CODES).optional(),
  flag: z.enum(CALL_FLAGS).optional(),
  /** From this time on, and before that. */
  from: Moment.optional(),
  to: Moment.optional(),
  /** Words, or phrases in quotes, that must all be in the arguments, the result or the goal. */
  q: z.string().max(500).optional(),
  order: z.enum(["newest", "oldest"]).default("newest"),
});
export type CallFilter = z.infer<typeof CallFilter>;

export const CallsQuery = CallFilter.extend(PageQuery.shape);
export type CallsQuery = z.infer<typeof CallsQuery>;

export const ExportQuery = CallFilter.extend({ format: z.enum(["csv", "jsonl"]) });
export type ExportQuery = z.infer<typeof ExportQuery>;

/** What the record says of a call beyond its decision. */
export interface CallRecord {
  traceId: string;
  flags: CallFlag[];
  /** When a held call was claimed. */
  startedAt?: Time;
  usage?: JsonObject;
  /** What the tool said that it changed. */
  effects?: Json[];
  /** The report that came although the call was never allowed. Lists leave it out. */
  stray?: { at: Time; report: Json };
}

const PERIODS = ["hour", "day", "week", "month", "quarter"] as const;
export type Period = (typeof PERIODS)[number];

export const ReasonsQuery = z.strictObject({ period: z.enum(PERIODS).default("day"), agent: Name.optional() });

/** Calls that were first denied or held on one ground. */
export interface StopCount {
  stopped: (typeof STOPS)[number];
  reason: ReasonCode;
  rule: string | null;
  /** Null for tools that the policy lacked. */
  tool: string | null;
  count: number;
  /** One count for each step. */
  series: number[];
}

export interface Reasons {
  from: Time;
  stepMs: number;
  /** One count for each step, the last of which is under way. */
  totals: Record<StopCount["stopped"], number[]>;
  /** The 100 most frequent. */
  items: StopCount[];
}
