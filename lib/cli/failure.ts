export const CHECK_FAILED = 1;
export const BAD_INPUT = 2;

/** Ends the command with a message for its user, and no stack trace. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly exitStatus: number = BAD_INPUT,
  ) {
    super(message);
  }
}
