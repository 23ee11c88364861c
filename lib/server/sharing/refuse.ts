import { raise } from "../alerts/raise";
import { ApiError } from "../http/problem";
import type { Ledger } from "../ledger/ledger";
import type { Turn } from "../ledger/turn";
import type { TaskRow } from "../tasks/store";

/** A throw would undo the record of the refusal, so the operation returns its error, to be thrown after the commit. */
export async function runOrRefuse<Result>(
  ledger: Ledger,
  operation: (turn: Turn) => Result | ApiError,
  bytes: number,
): Promise<Result> {
  const result = await ledger.run(operation, bytes);
  if (result instanceof ApiError) throw result;
  return result;
}

export function warn(turn: Turn, { agent, rootId }: TaskRow, kind: string, message: string): void {
  raise(turn, { level: "WARN", kind, subject: agent, message, agent, rootId });
}
