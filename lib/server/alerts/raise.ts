import type { AlertLevel } from "@/lib/contracts/alerts";
import type { Bodies } from "../bodies";
import type { Alert } from "../database/generated/client";
import type { Transaction } from "../ledger/ledger";
import { table } from "../ledger/table";
import type { Turn } from "../ledger/turn";

export interface Incident {
  level: AlertLevel;
  kind: string;
  /** What it is about, such as a tool. Alerts of one kind and subject are repeats of each other. */
  subject: string;
  message: string;
  agent?: string;
  rootId?: string;
}

const ALERTS = table<Alert>("Alert", {
  id: "uuid",
  level: "text",
  kind: "text",
  subject: "text",
  message: "bytea",
  agent: "text",
  rootId: "uuid",
  createdAt: "timestamptz",
})("id");

function recorded(change: Turn | Transaction, bodies: Bodies, incident: Incident): Alert {
  const { level, kind, subject, agent = null, rootId = null } = incident;
  const [id, message] = [change.newId(), bodies.pack(incident.message)];
  change.record({ type: "alert.raised", alert: id, level, kind, message: message.digest });
  return { id, level, kind, subject, message: message.bytes, agent, rootId, createdAt: change.now };
}

/** An alert is stored with the change that causes it, so that none is lost. Sending it comes later. */
export function raise(turn: Turn, incident: Incident): void {
  turn.insert(ALERTS, recorded(turn, turn.bodies, incident));
}

export async function raiseIn(transaction: Transaction, bodies: Bodies, incident: Incident): Promise<void> {
  await transaction.prisma.alert.createMany({ data: recorded(transaction, bodies, incident) });
}
