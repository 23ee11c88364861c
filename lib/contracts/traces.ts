import { z } from "zod";
import { Usage } from "./brakes";
import { Json, label } from "./common";

const DAY_MS = 86_400_000;

/** One request to a model and its answer. With an Idempotency-Key, a repeat counts once. */
export const NewTurn = z.strictObject({
  model: label(200).nullish(),
  /** Without it, the turn is taken to have ended when it was reported. */
  startedAt: z.iso.datetime({ offset: true }).nullish(),
  durationMs: z.number().min(0).max(DAY_MS).nullish(),
  input: Json.optional(),
  /** The model's raw output. */
  output: Json.optional(),
  error: Json.optional(),
  usage: Usage.nullish(),
  /** The `callId`s of the calls that it asked for. Without them, a call belongs to its task's latest turn. */
  callIds: z.array(label(500)).max(1000).nullish(),
});
export type NewTurn = z.infer<typeof NewTurn>;
