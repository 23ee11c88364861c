import type { Prisma } from "../database/generated/client";
import { BEFORE_ALL } from "./progress";
import { blockOf } from "./search/blocks";

const TRACES_AT_ONCE = 20;

// A filter could confirm a guess at what was erased, so it goes at once. One word of zeros is the smallest.
const BLANK_BLOCKS = `
  UPDATE "CallBlock" SET stale = true, facets = '\\x00000000', grams = '\\x00000000'
  WHERE "lastId" = ANY (ARRAY(SELECT DISTINCT ${blockOf("c.id")} FROM "Call" c WHERE "rootId" = ANY ($1::uuid[])))`;

async function forgetTraces(prisma: Prisma.TransactionClient, traceIds: string[]): Promise<void> {
  await prisma.span.deleteMany({ where: { traceId: { in: traceIds } } });
  await prisma.trace.deleteMany({ where: { traceId: { in: traceIds } } });
}

/**
 * Removes what the search index and the spans keep of these trees. Call it after their bodies are erased, or in the same
 * transaction. A span does not say which task it served, so a trace that several trees share loses all its spans.
 */
export async function forgetTrees(prisma: Prisma.TransactionClient, rootIds: string[]): Promise<void> {
  // A block that is being built from the old bodies can then not be saved.
  await prisma.$executeRaw`
    INSERT INTO "Progress" AS p VALUES ('blocks', 1, ${BEFORE_ALL}::uuid) ON CONFLICT (name) DO UPDATE SET version = p.version + 1`;
  await prisma.$executeRawUnsafe(BLANK_BLOCKS, rootIds);
  const roots = await prisma.task.findMany({ where: { id: { in: rootIds } }, select: { traceId: true } });
  await forgetTraces(
    prisma,
    roots.map(({ traceId }) => traceId),
  );
  await prisma.modelTurn.deleteMany({ where: { rootId: { in: rootIds } } });
  await prisma.stray.deleteMany({ where: { rootId: { in: rootIds } } });
}

/** Removes some traces that have no task and first arrived before the time, and gives their number. */
export async function forgetLooseTraces(prisma: Prisma.TransactionClient, before: Date): Promise<number> {
  const loose = await prisma.$queryRaw<{ traceId: string }[]>`
    SELECT "traceId" FROM "Trace" t WHERE "receivedAt" < ${before}
      AND (SELECT true FROM "Task" WHERE "traceId" = replace(t."traceId"::text, '-', '') LIMIT 1) IS NULL
    ORDER BY "receivedAt" LIMIT ${TRACES_AT_ONCE}`;
  await forgetTraces(
    prisma,
    loose.map(({ traceId }) => traceId),
  );
  return loose.length;
}
