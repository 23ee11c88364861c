import type { Pool } from "pg";
import type { CallState } from "@/lib/contracts/words";
import { VERDICT_OF } from "../../calls/answers";
import type { Progress } from "../../database/generated/client";
import { timeOfId } from "../../ledger/ids";
import type { Services } from "../../services";
import { AWAITS_RESULT } from "../flags";
import { advance, AFTER_ALL, BEFORE_ALL, readProgress } from "../progress";
import { STOP_COLUMNS, type StopColumns, stopOf } from "../stops";
import { Bloom } from "./bloom";
import { facetHashes, type Facets } from "./facets";
import { addGrams } from "./grams";
import { textsOf } from "./texts";

const BLOCK = { calls: 256, bytes: 400_000 };
/** The facets stay within their row, which has 8 KB. */
const FACET_WORDS = 1024;
const MAX_GRAM_WORDS = 2 ** 20;
const OUTCOMES_PER_SLICE = 2000;

export interface Range {
  afterId: string;
  lastId: string;
}

interface Member extends StopColumns {
  id: string;
  agent: string;
  tool: string;
  user: string | null;
  open: boolean;
  awaitsResult: boolean;
  bytes: number;
}

const MEMBERS = `
  SELECT id, agent, tool, ${STOP_COLUMNS}, "expiresAt" IS NOT NULL AS open, ${AWAITS_RESULT} AS "awaitsResult",
    (SELECT "user" FROM "Task" WHERE id = c."rootId"),
    "argsBytes" + coalesce((SELECT "reportBytes" FROM "Outcome" WHERE "callId" = c.id), 0) AS bytes
  FROM "Call" c WHERE id > $1 AND id <= $2 ORDER BY id LIMIT ${BLOCK.calls}`;

/** SQL for the block that holds a call. */
export const blockOf = (callId: string): string =>
  `(SELECT "lastId" FROM "CallBlock" WHERE "lastId" >= ${callId} ORDER BY "lastId" LIMIT 1)`;

const DUE = `
  SELECT "afterId", "lastId" FROM "CallBlock" WHERE (stale OR open) AND (stale OR NOT "lastId" = ANY (ARRAY(
    SELECT DISTINCT coalesce(${blockOf("c.id")}, c.id) FROM "Call" c WHERE c."expiresAt" IS NOT NULL)))
  ORDER BY "lastId" LIMIT 1`;

const SAVE = `
  INSERT INTO "CallBlock" SELECT $4, $5, false, $6, $7, $8 FROM won
  ON CONFLICT ("lastId") DO UPDATE SET stale = false, open = excluded.open, facets = excluded.facets, grams = excluded.grams`;

const MARK_STALE = `
  UPDATE "CallBlock" SET stale = true WHERE NOT stale AND EXISTS (SELECT FROM won) AND "lastId" = ANY (ARRAY(
    SELECT DISTINCT ${blockOf('o."callId"')} FROM "Outcome" o WHERE id > $4 AND id <= $3 AND "callId" <= $5))`;

/** Calls after this one are in no block yet. */
export async function lastInBlocks(pool: Pool): Promise<string> {
  const { rows } = await pool.query<Range>('SELECT "lastId" FROM "CallBlock" ORDER BY "lastId" DESC LIMIT 1');
  return rows[0]?.lastId ?? BEFORE_ALL;
}

/** The age of the first call that would fill a block which is not yet built. */
export async function indexLagMs(pool: Pool, nowMs: number): Promise<number> {
  const { rows } = await pool.query<{ id: string }>(
    `SELECT id FROM "Call" WHERE id > $1 ORDER BY id OFFSET ${BLOCK.calls} LIMIT 1`,
    [await lastInBlocks(pool)],
  );
  return rows[0] ? Math.max(nowMs - timeOfId(rows[0].id), 0) : 0;
}

/** Marks the blocks whose calls have since got a result, and says whether more results may be waiting. */
async function noteSomeResults(pool: Pool, until: string): Promise<boolean> {
  const progress = await readProgress(pool, "blocks");
  const { rows } = await pool.query<{ id: string }>(
    `SELECT id FROM (SELECT id FROM "Outcome" WHERE id > $1 AND id <= $2 ORDER BY id LIMIT ${OUTCOMES_PER_SLICE}) AS next
     ORDER BY id DESC LIMIT 1`,
    [progress.upTo, until],
  );
  if (!rows[0]) return false;
  await advance(pool, { ...progress, upTo: rows[0].id }, MARK_STALE, [progress.upTo, await lastInBlocks(pool)]);
  return true;
}

const LAST_RESULT = 'SELECT id FROM "Outcome" ORDER BY id DESC LIMIT 1';

/** After this, every block either has the results that had come when it was called, or is stale. */
export async function noteResults(pool: Pool): Promise<void> {
  const [last] = (await pool.query<{ id: string }>(LAST_RESULT)).rows;
  while (last && (await noteSomeResults(pool, last.id)));
}

function facetsOf(members: Member[]): Buffer {
  const kinds = new Map<string, Facets>();
  for (const member of members) {
    const { agent, tool, state, reason, rule, user, awaitsResult } = member;
    const stop = stopOf(member);
    const facets: Facets = {
      agent,
      tool,
      reason,
      rule,
      verdict: VERDICT_OF[state as CallState],
      stopped: stop?.stopped,
      stoppedFor: stop?.reason,
      flag: awaitsResult ? "unreported" : null,
    };
    kinds.set(JSON.stringify(facets), facets).set(`user ${user}`, { user });
  }
  const bloom = new Bloom(FACET_WORDS);
  for (const facets of kinds.values()) for (const hash of facetHashes(facets)) bloom.add(hash);
  return bloom.toBytes();
}

async function gramsOf(pool: Pool, members: Member[]): Promise<Buffer> {
  const bytes = members.reduce((sum, member) => sum + member.bytes, 50_000);
  const bloom = new Bloom(Math.min(2 ** Math.ceil(Math.log2(bytes)), MAX_GRAM_WORDS));
  const added = new Set<string>();
  for await (const { own, goals } of textsOf(
    pool,
    members.map(({ id }) => id),
  )) {
    await addGrams(bloom, own);
    for (const goal of goals) if (added.size < added.add(goal).size) await addGrams(bloom, goal);
  }
  return bloom.toBytes();
}

async function save(pool: Pool, progress: Progress, { afterId, lastId }: Range, members: Member[]): Promise<void> {
  const isOpen = members.some(({ open }) => open);
  await advance(pool, progress, SAVE, [lastId, afterId, isOpen, facetsOf(members), await gramsOf(pool, members)]);
}

/** Builds one block, new or outdated, and says whether there was one. The newest calls wait until they fill a block. */
export async function buildSomeBlock({ pool }: Services): Promise<boolean> {
  const [last] = (await pool.query<{ id: string }>(LAST_RESULT)).rows;
  if (last) await noteSomeResults(pool, last.id);
  const progress = await readProgress(pool, "blocks");
  // A block that was built before older results are noted would be marked stale by them.
  if (last && last.id > progress.upTo) return true;

  const afterId = await lastInBlocks(pool);
  const { rows } = await pool.query<Member>(MEMBERS, [afterId, AFTER_ALL]);
  let bytes = 0;
  const closer = rows.find((member) => (bytes += member.bytes) > BLOCK.bytes) ?? rows[BLOCK.calls - 1];
  if (closer) {
    await save(pool, progress, { afterId, lastId: closer.id }, rows.slice(0, rows.indexOf(closer) + 1));
    return true;
  }
  const [due] = (await pool.query<Range>(DUE)).rows;
  if (due) await save(pool, progress, due, (await pool.query<Member>(MEMBERS, [due.afterId, due.lastId])).rows);
  return due !== undefined;
}
