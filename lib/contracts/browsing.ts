import { z } from "zod";
import { Id, PageQuery } from "./common";
import { REASON_CODES, VERDICTS } from "./words";

export const CallsQuery = PageQuery.extend({
  /** A root task gives the calls of its whole tree. */
  task: Id.optional(),
  verdict: z.enum(VERDICTS).optional(),
  reason: z.enum(REASON_CODES).optional(),
  order: z.enum(["newest", "oldest"]).default("newest"),
});
export type CallsQuery = z.infer<typeof CallsQuery>;

/** What the record says of a call beyond its decision. */
export type CallRecord = object;
