import type { AlertChannel, Prisma, PrismaClient } from "../database/generated/client";

export interface Locked {
  prisma: Prisma.TransactionClient;
  channel: AlertChannel;
  /** The database's time. */
  now: Date;
}

export const later = (time: Date, ms: number): Date => new Date(time.getTime() + ms);

/** Runs a short change to a channel's outbox, one at a time on all nodes. Gives nothing if the channel is gone. */
export function withChannel<Result>(
  client: PrismaClient,
  id: string,
  change: (locked: Locked) => Promise<Result>,
): Promise<Result | undefined> {
  return client.$transaction(async (prisma) => {
    const [row] = await prisma.$queryRaw<(AlertChannel & { now: Date })[]>`
      WITH locked AS (SELECT * FROM "AlertChannel" WHERE id = ${id}::uuid FOR UPDATE)
      SELECT *, haltline_now() AS now FROM locked`;
    return row && change({ prisma, channel: row, now: row.now });
  });
}
