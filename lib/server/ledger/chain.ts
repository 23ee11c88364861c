import { randomBytes } from "node:crypto";
import type { PrismaClient } from "../database/generated/client";
import { type Keys, sign } from "../secret";
import { SettingsError } from "../settings";
import { digest } from "../tokens";
import type { Entry } from "./entries";

export const CHAIN_ID = 1;
const FORMAT = 1;

export interface Head {
  length: number;
  /** Of the last entry. */
  hash: string;
  atMs: number;
}

export interface HeadRow {
  length: string | bigint;
  hash: string;
  atMs: number;
  nowMs: number;
}

/** The database's time, which for the chain never runs backwards. */
export const NOW_MS = "floor(date_part('epoch', greatest(haltline_now(), at)) * 1000)";

export const LOCK_HEAD = `
  WITH head AS (SELECT * FROM "Chain" WHERE id = ${CHAIN_ID} FOR UPDATE)
  SELECT length, hash, round(date_part('epoch', at) * 1000) AS "atMs", ${NOW_MS} AS "nowMs" FROM head`;

export const headOf = (row: HeadRow): Head => ({ length: Number(row.length), hash: row.hash, atMs: row.atMs });

/** Anyone who can write to the database can make a chain of hashes. Only the server can tag a batch. */
export const tagOf = (keys: Keys, first: number, hashBefore: string, hashAfter: string): string =>
  sign(keys.chain, `${first} ${hashBefore} ${hashAfter}`).slice(0, 22);

/** An entry is one line of JSON that names the SHA-256 of the line before it. Its bytes are stored as they were hashed. */
export function extend(
  head: Head,
  now: Date,
  entries: readonly Entry[],
  keys: Keys,
): { head: Head; bytes: Buffer<ArrayBuffer>; tag: string } {
  const at = now.toISOString();
  let { length, hash } = head;
  let text = "";
  for (const entry of entries) {
    const line = `{"v":${FORMAT},"n":${++length},"at":"${at}","prev":"${hash}",${JSON.stringify(entry).slice(1)}`;
    hash = digest(line);
    text += `${line}\n`;
  }
  return {
    head: { length, hash, atMs: now.getTime() },
    bytes: Buffer.from(text),
    tag: tagOf(keys, head.length + 1, head.hash, hash),
  };
}

/** Starts the chain in a new database, and refuses a secret other than the one that the data was written with. */
export async function openChain(prisma: PrismaClient, secretCheck: string): Promise<void> {
  const start = { id: CHAIN_ID, length: 0, hash: randomBytes(32).toString("base64url"), at: new Date(0), secretCheck };
  await prisma.chain.createMany({ data: start, skipDuplicates: true });
  if (await prisma.chain.count({ where: { id: CHAIN_ID, secretCheck } })) return;
  throw new SettingsError(
    "The secret is not the one that this database was made with. Set HALTLINE_SECRET to the original.",
  );
}
