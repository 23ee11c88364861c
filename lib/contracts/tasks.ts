import { z } from "zod";
import { Budget } from "./brakes";
import { JsonObject, label, Name, PageQuery, type Time } from "./common";
import type { Effect, Verdict } from "./words";

const Tools = z.array(Name).max(10_000);

export const StartTask = z.strictObject({
  goal: z.string().nullish(),
  user: label(320).nullish(),
  attributes: JsonObject.nullish(),
  tools: Tools.nullish(),
  budget: Budget.nullish(),
  conversation: label(500).nullish(),
  delegation: label(500).nullish(),
});
export type StartTask = z.infer<typeof StartTask>;

export const AddMessage = z.strictObject({ text: z.string() });

export const Delegate = z.strictObject({
  agent: Name,
  goal: z.string(),
  tools: Tools.nullish(),
  budget: Budget.nullish(),
});
export type Delegate = z.infer<typeof Delegate>;

/** Without `tool`, every tool's count starts again. */
export const ResetAttempts = z.strictObject({ tool: Name.optional() });

export const TasksQuery = PageQuery.extend({ agent: Name.optional() });

export interface TaskGrant {
  id: string;
  traceId: string;
  token: string;
  expiresAt: Time;
}

/** What an agent may know of one of its task's tools. */
export interface ToolView {
  name: string;
  effect: Effect;
  description?: string;
  schema?: JsonObject;
}

export interface TaskView {
  id: string;
  traceId: string;
  rootTaskId: string;
  parentTaskId: string | null;
  agent: string;
  user: string | null;
  /** Lists give the first 500 characters. */
  goal: string | null;
  conversation: string | null;
  tools: string[] | null;
  createdAt: Time;
  endedAt: Time | null;
}

/** A root task, with its tree's calls counted by their present verdict. */
export interface TaskSummary extends TaskView {
  calls: Record<Verdict, number>;
}

export interface TaskDetail extends TaskSummary {
  attributes: JsonObject;
  messages: { id: string; text: string; at: Time }[];
  /** Every task below this one, oldest first. */
  subTasks: TaskView[];
}
