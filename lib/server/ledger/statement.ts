import type { QueryConfig } from "pg";
import { CHAIN_ID, extend, type Head, NOW_MS } from "./chain";
import { encodeColumn } from "./columns";
import type { Write } from "./table";
import type { Turn } from "./turn";

const conditions = (checksMarks: boolean): string =>
  `id = ${CHAIN_ID} AND hash = $1 AND ${NOW_MS} BETWEEN $2 AND $3 AND ${checksMarks ? "NOT haltline_marked($4)" : "$4::text[] IS NULL"}`;

const HEAD_PARAMETERS = 10;

function writeSql(checksMarks: boolean, writes: Write[]): string {
  let next = HEAD_PARAMETERS + 1;
  const parts = writes.map(
    (write) => `, w${write.id} AS (${write.sql((next += write.columns.length) - write.columns.length)})`,
  );
  return `
    WITH head AS (UPDATE "Chain" SET length = $5, hash = $6, at = $7 WHERE ${conditions(checksMarks)} RETURNING at),
    audit AS (INSERT INTO "AuditBatch" SELECT ${CHAIN_ID}, $8::int8, $9::bytea, $10::text FROM head)${parts.join("")}
    SELECT ${NOW_MS} AS "nowMs" FROM head`;
}

const texts = new Map<string, string>();

/**
 * All of a turn as one statement, which takes the chain's head first. It gives one row if the head, the clock and the
 * marks were as the turn took them to be, and otherwise gives none and changes nothing.
 */
export function statementOf(turn: Turn): { query: QueryConfig; head: Head } {
  const checksMarks = turn.assumedNew.length > 0;
  const marks = checksMarks ? encodeColumn("text", turn.assumedNew) : null;
  const values: unknown[] = [turn.head.hash, turn.notBeforeMs, turn.beforeMs - 1, marks];
  if (turn.entries.length === 0) {
    const text = `SELECT ${NOW_MS} AS "nowMs" FROM "Chain" WHERE ${conditions(checksMarks)}`;
    return { query: { name: `check ${checksMarks}`, text, values }, head: turn.head };
  }

  const { head, bytes, tag } = extend(turn.head, turn.now, turn.entries, turn.keys);
  values.push(head.length, head.hash, turn.now.toISOString(), turn.head.length + 1, bytes, tag);
  const written = [...turn.rows].filter(([, rows]) => rows.size > 0).sort(([a], [b]) => a.id - b.id);
  for (const [write, byKey] of written) {
    const rows = [...byKey.values()] as Record<string, unknown>[];
    for (const [column, type] of write.columns)
      values.push(
        encodeColumn(
          type,
          rows.map((row) => row[column]),
        ),
      );
  }

  const writes = written.map(([write]) => write);
  const name = `write ${checksMarks} ${writes.map(({ id }) => id).join()}`;
  let text = texts.get(name);
  if (!text) texts.set(name, (text = writeSql(checksMarks, writes)));
  return { query: { name: writes.some((write) => write.planEachTime) ? undefined : name, text, values }, head };
}
