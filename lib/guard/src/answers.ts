import { isObject } from "./json.js";
import type { Decision, Delegation, TaskGrant, Tool } from "./wire.js";

/** Says whether an answer has the shape that its request expects. */
export type Shape<Answer> = (answer: unknown) => answer is Answer;

const hasTexts = (value: unknown, ...keys: string[]): value is Record<string, unknown> =>
  isObject(value) && keys.every((key) => typeof value[key] === "string" && value[key] !== "");

export const isDecision = (answer: unknown): answer is Decision =>
  hasTexts(answer, "id", "argsHash") &&
  (answer.verdict === "allow" || answer.verdict === "deny" || answer.verdict === "hold") &&
  hasTexts(answer.reason, "code", "message") &&
  (answer.retryAfterMs == null || typeof answer.retryAfterMs === "number") &&
  (answer.edit == null || isObject(answer.edit));

/** A later decision on the same call. Only a reviewer's edit may change the arguments that it allows. */
export const follows =
  (first: Decision): Shape<Decision> =>
  (answer): answer is Decision =>
    isDecision(answer) &&
    answer.id === first.id &&
    (answer.verdict !== "allow" || answer.argsHash === first.argsHash || answer.edit != null);

export const isGrant = (answer: unknown): answer is TaskGrant => hasTexts(answer, "id", "traceId", "token");

export const isDelegation = (answer: unknown): answer is Delegation => hasTexts(answer, "delegation", "expiresAt");

export const isToolList = (answer: unknown): answer is { items: Tool[] } =>
  isObject(answer) && Array.isArray(answer.items) && answer.items.every((tool) => hasTexts(tool, "name"));
