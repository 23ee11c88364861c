export { ArgumentsError, DeniedError, HaltlineError, RequestError, UnavailableError } from "./errors.js";
export { createGuard, type Guard, type GuardOptions, type TaskOptions } from "./guard.js";
export type { CallOptions, Hold } from "./invocation.js";
export type { ModelTurn } from "./model-turn.js";
export type { Guarded, Task } from "./task.js";
export type { Usage } from "./usage.js";
export type {
  Budget,
  Decision,
  Delegate,
  Delegation,
  Json,
  JsonObject,
  Reason,
  ReasonCode,
  Reserve,
  Tool,
} from "./wire.js";
