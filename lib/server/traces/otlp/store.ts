import { setImmediate } from "node:timers/promises";
import type { Imported } from "@/lib/contracts/traces";
import { compress, isLarge, unpack } from "../../bodies";
import type { Span } from "../../database/generated/client";
import { ApiError } from "../../http/problem";
import { encodeColumn } from "../../ledger/columns";
import { logError } from "../../log";
import { currentPolicy } from "../../policy/current";
import { markedNames } from "../../secrets/marked";
import type { Services } from "../../services";
import { headOf } from "./conventions";
import type { ReadSpan } from "./request";

/** Small enough for decisions to get the embedded database's one connection in between. */
const SLICE = { spans: 256, bytes: 1_000_000 };
const SPANS_PER_PAUSE = 32;

// Rows are taken in one order, so that two nodes cannot each wait for the other.
const INSERT = `
  WITH added AS (
    INSERT INTO "Span" ("traceId", "spanId", "parentId", "startMs", "endMs", head, body, agent)
    SELECT *, $8::text FROM unnest($1::uuid[], $2::text[], $3::text[], $4::float8[], $5::float8[], $6::bytea[], $7::bytea[])
    ORDER BY 1, 2 ON CONFLICT DO NOTHING RETURNING "traceId", "parentId", "startMs", "endMs", head),
  summed AS (
    INSERT INTO "Trace" AS t ("traceId", agent, head, "hasRoot", spans, "startMs", "endMs", "receivedAt")
    SELECT "traceId", $8, (array_agg(head ORDER BY "parentId" IS NOT NULL, "startMs"))[1], bool_or("parentId" IS NULL),
      count(*), min("startMs"), max("endMs"), (SELECT haltline_now())
    FROM added GROUP BY 1 ORDER BY 1
    ON CONFLICT ("traceId") DO UPDATE SET
      head = CASE WHEN NOT t."hasRoot" AND (excluded."hasRoot" OR excluded."startMs" < t."startMs") THEN excluded.head ELSE t.head END,
      "hasRoot" = t."hasRoot" OR excluded."hasRoot", spans = t.spans + excluded.spans,
      "startMs" = least(t."startMs", excluded."startMs"), "endMs" = greatest(t."endMs", excluded."endMs"))
  SELECT count(*)::int FROM added`;

const OF_OTHER_AGENTS = `
  SELECT count(*)::int FROM unnest($1::uuid[], $2::text[]) AS given(trace, span)
  WHERE (SELECT agent FROM "Span" WHERE "traceId" = trace AND "spanId" = span) <> $3`;

async function insert(
  { pool }: Services,
  agent: string | null,
  rows: Span[],
): Promise<{ stored: number; taken: number }> {
  const column = (name: keyof Span): unknown[] => rows.map((row) => row[name]);
  const count = async (sql: string, values: unknown[]): Promise<number> =>
    (await pool.query<{ count: number }>(sql, values)).rows[0]?.count ?? 0;
  const ids = [encodeColumn("uuid", column("traceId")), encodeColumn("text", column("spanId"))];
  try {
    const stored = await count(INSERT, [
      ...[...ids, encodeColumn("text", column("parentId")), column("startMs"), column("endMs")],
      ...[encodeColumn("bytea", column("head")), encodeColumn("bytea", column("body")), agent],
    ]);
    return { stored, taken: stored < rows.length && agent ? await count(OF_OTHER_AGENTS, [...ids, agent]) : 0 };
  } catch (error) {
    logError("storing spans", error);
    // Exporters try again after a 503, and drop their spans after a 500.
    throw new ApiError(503, "The database did not confirm the spans. Send them again.", { retryAfterSeconds: 1 });
  }
}

/** Stores a request's spans in slices. A span that is already there stays as it is, so a request can be repeated. */
export async function storeSpans(
  services: Services,
  agent: string | null,
  readers: (() => ReadSpan | string)[],
): Promise<Imported> {
  const { bodies, bus, ledger } = services;
  const masking = { names: markedNames((await currentPolicy(ledger)).policy), fromOutside: true };
  const traceIds = new Set<string>();
  const answer: Imported = { stored: 0, known: 0, rejected: 0, traceIds: [] };
  const reject = (count: number, why: string): void => {
    answer.rejected += count;
    if (count > 0) answer.why ??= why;
  };
  const write = async (rows: Span[]): Promise<void> => {
    const { stored, taken } = await insert(services, agent, rows);
    answer.stored += stored;
    answer.known += rows.length - stored - taken;
    reject(taken, "another agent has already sent a span with this id");
  };

  let writing = Promise.resolve();
  for (let next = 0; next < readers.length;) {
    const rows: Span[] = [];
    for (let count = 0, bytes = 0; next < readers.length && count < SLICE.spans && bytes < SLICE.bytes; count++) {
      if (count % SPANS_PER_PAUSE === 0) await setImmediate();
      const span = (readers[next++] as (typeof readers)[number])();
      if (typeof span === "string") {
        reject(1, span);
        continue;
      }
      const body = bodies.pack(span.body, masking);
      const head = bodies.pack(headOf(body.secrets ? unpack(body.bytes) : span.body));
      rows.push({ ...span, agent, head: head.bytes, body: (isLarge(body) ? await compress(body) : body).bytes });
      bytes += body.size;
      traceIds.add(span.traceId);
    }
    // The database writes one slice while the next is packed.
    await writing;
    if (rows.length > 0) (writing = write(rows)).catch(() => {});
  }
  await writing;
  // The console follows a trace under its own id as it does a tree under its root's.
  if (answer.stored > 0) for (const traceId of traceIds) bus.touch(traceId);
  return { ...answer, traceIds: [...traceIds] };
}
