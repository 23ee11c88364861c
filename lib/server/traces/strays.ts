import { raise } from "../alerts/raise";
import type { Body } from "../bodies";
import type { KnownCall } from "../calls/store";
import type { Stray } from "../database/generated/client";
import type { Source } from "../ledger/memory";
import { table } from "../ledger/table";
import type { Turn } from "../ledger/turn";

const STRAYS = table<Stray>("Stray", { callId: "uuid", rootId: "uuid", report: "bytea", createdAt: "timestamptz" })(
  "callId",
);

const strayed: Source<boolean> = {
  async load(client, ids) {
    const { rows } = await client.query<Pick<Stray, "callId">>(
      'SELECT "callId" FROM "Stray" WHERE "callId" = ANY ($1)',
      [ids],
    );
    const found = new Set(rows.map(({ callId }) => callId));
    return ids.map((id) => found.has(id));
  },
};

/** A result came for a call that was never allowed. Only a call's first is kept. The caller answers 409 once it is on disk. */
export function recordStray(turn: Turn, { id, rootId, taskId, agent, tool, state }: KnownCall, report: Body): void {
  if (turn.get(strayed, id)) return;
  turn.insert(STRAYS, { callId: id, rootId, report: report.bytes, createdAt: turn.now });
  turn.set(strayed, id, true);
  turn.record({ type: "call.strayed", tree: rootId, task: taskId, call: id, report: report.digest });
  raise(turn, {
    level: "CRITICAL",
    kind: "stray_result",
    subject: agent,
    message: `${agent} reported a result of ${tool} for a call that was ${state}. It may have run the tool without leave.`,
    agent,
    rootId,
  });
}
