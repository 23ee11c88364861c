import { z } from "zod";
import type pg from "pg";

/** A backup is gzipped JSON Lines: this header, then each table's line and its rows, then the end. */
export const Header = z.object({
  format: z.literal("haltline-backup"),
  v: z.number(),
  at: z.string(),
  migrations: z.array(z.string()),
  /** Derived from the secret, which is not in the backup. */
  secretCheck: z.string(),
});
export type Header = z.infer<typeof Header>;

export const BACKUP_VERSION = 1;

/** Its rows follow, each a list of its values in PostgreSQL's text form. */
export interface TableLine {
  table: string;
  columns: string[];
}

/** `sha256` is of all the lines before it. */
export interface EndLine {
  end: true;
  rows: number;
  sha256: string;
}

export interface Summary {
  at: string;
  rows: number;
}

export async function migrationsOf(client: pg.Client): Promise<string[]> {
  const sql = "SELECT migration_name AS name FROM _prisma_migrations WHERE finished_at IS NOT NULL";
  return (await client.query<{ name: string }>(sql)).rows.map(({ name }) => name).sort();
}
