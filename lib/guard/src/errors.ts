import type { Decision, Reason, ReasonCode } from "./wire.js";

/** The base of every error that the guard makes. When a guarded function throws one, its tool has not run. */
export class HaltlineError extends Error {
  override name = "HaltlineError";
}

/** The policy or a reviewer said no, or nobody answered in time. The message is written for the model. */
export class DeniedError extends HaltlineError {
  override name = "DeniedError";
  readonly code: ReasonCode;
  readonly reason: Reason;
  /** With `rate_limited` and `circuit_open`: when the call may be asked again. */
  readonly retryAfterMs: number | undefined;

  constructor(
    readonly tool: string,
    readonly decision: Decision,
  ) {
    super(decision.reason.message);
    this.code = decision.reason.code;
    this.reason = decision.reason;
    this.retryAfterMs = decision.retryAfterMs;
  }
}

/** No answer came that can be trusted. */
export class UnavailableError extends HaltlineError {
  override name = "UnavailableError";

  constructor(
    readonly code: "unreachable" | "malformed",
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The server refused the request itself, as it does for a revoked key. */
export class RequestError extends HaltlineError {
  override name = "RequestError";

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** A value cannot be sent exactly as it is, so nothing was asked. */
export class ArgumentsError extends HaltlineError {
  override name = "ArgumentsError";

  constructor(
    /** Where the value is, such as `args.items[2].price`. */
    readonly path: string,
    fault: string,
  ) {
    super(`${path} ${fault}.`);
  }
}
