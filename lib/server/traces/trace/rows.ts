import type { Pool } from "pg";
import { TRACE_LIMITS } from "@/lib/contracts/traces";
import { BEFORE_ALL } from "../progress";

const ROWS_PER_QUERY = 1000;
const PREVIEW_LENGTH = 120;

/** Reads a trace's rows in slices, and remembers whether any kind had too many. */
export class RowReader {
  truncated = false;
  private readonly counts = new Map<string, number>();

  constructor(private readonly pool: Pool) {}

  /** `select` takes the owner as $1 and the last `id` as $2, and ends with its ORDER BY. */
  async all<Row extends { id: string }>(select: string, owner: string, first = BEFORE_ALL): Promise<Row[]> {
    const all: Row[] = [];
    for (let after: string | undefined = first; after !== undefined;) {
      const rows: Row[] = (await this.pool.query<Row>(`${select} LIMIT ${ROWS_PER_QUERY}`, [owner, after])).rows;
      if (!this.admits(select, rows.length)) break;
      all.push(...rows);
      after = rows[ROWS_PER_QUERY - 1]?.id;
    }
    return all;
  }

  /** Counts more rows of a kind, unless it has had its share. */
  admits(kind: string, rows: number): boolean {
    const count = this.counts.get(kind) ?? 0;
    this.counts.set(kind, count + rows);
    const isOver = rows > 0 && count >= TRACE_LIMITS.rows;
    this.truncated ||= isOver;
    return !isOver;
  }
}

/** SQL for a time in milliseconds, which is cheaper to read than a Date. */
export const ms = (column: string): string => `round(date_part('epoch', ${column}) * 1000)`;

export function previewOf(value: unknown): string {
  const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  return text.length > PREVIEW_LENGTH ? `${text.slice(0, PREVIEW_LENGTH).toWellFormed()}…` : text;
}
