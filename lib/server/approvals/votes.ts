import { roleMay } from "@/lib/contracts/permissions";
import type { Role } from "@/lib/contracts/words";
import type { KnownCall } from "../calls/store";
import type { Source } from "../ledger/memory";
import type { Turn } from "../ledger/turn";

const mayReview: Source<boolean> = {
  async load(client, ids) {
    const { rows } = await client.query<{ id: string; role: Role }>(
      'SELECT id, role FROM "Person" WHERE id = ANY ($1) AND "removedAt" IS NULL',
      [ids],
    );
    return ids.map((id) => rows.some((row) => row.id === id && roleMay(row.role, "approvals:decide")));
  },
};

/** The approvals that still count. Removing a stolen account takes back its votes on calls that have not run. */
export const votesOn = (turn: Turn, call: KnownCall): string[] =>
  (call.approvedBy ?? []).filter((id) => turn.get(mayReview, id));
