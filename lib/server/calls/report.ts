import type { Report } from "@/lib/contracts/calls";
import type { CallState } from "@/lib/contracts/words";
import { compress } from "../bodies";
import type { Outcome } from "../database/generated/client";
import type { TaskCaller } from "../http/credentials";
import { ApiError } from "../http/problem";
import { table } from "../ledger/table";
import { sign } from "../secret";
import type { Services } from "../services";
import { ownCall } from "./claim";
import { ofCall } from "./holds";
import { calls } from "./store";
import { clearStrikes, strike } from "./trees";

const OUTCOMES = table<Outcome>("Outcome", {
  callId: "uuid",
  id: "uuid",
  rootId: "uuid",
  failed: "bool",
  status: "int4",
  report: "bytea",
  reportBytes: "int4",
  reportHash: "text",
  reportKey: "text",
  createdAt: "timestamptz",
})("callId");

export async function report(
  { keys, bodies, ledger }: Services,
  caller: TaskCaller,
  id: string,
  outcome: Report,
  retryKey: string | undefined,
): Promise<{ id: string; state: CallState }> {
  const reportHash = sign(keys.args, JSON.stringify(outcome));
  const reportKey = retryKey ?? null;
  const body = await compress(bodies.pack(outcome));
  const failed = outcome.error != null;

  await ledger.run((turn) => {
    const { call } = ownCall(turn, caller, id);
    if (call.state !== "running")
      throw new ApiError(409, `This call is ${call.state}, so it must not have run and takes no result.`);
    if (call.reportHash === reportHash) return;
    if (call.reportHash && call.reportKey === retryKey)
      throw new ApiError(422, "This Idempotency-Key was used for another result.");
    if (call.reportHash) throw new ApiError(409, "This call already has a result, and only the first counts.");

    const { rootId } = call;
    turn.insert(OUTCOMES, {
      callId: id,
      id: turn.newId(),
      rootId,
      failed,
      status: outcome.status ?? null,
      report: body.bytes,
      reportBytes: body.size,
      reportHash,
      reportKey,
      createdAt: turn.now,
    });
    turn.set(calls, id, { ...call, reportHash, reportKey });
    turn.record({ type: "call.finished", ...ofCall(call), failed, report: body.digest });
    if (failed) strike(turn, call);
    else clearStrikes(turn, rootId);
  }, body.bytes.length);
  return { id, state: failed ? "failed" : "succeeded" };
}
