import type { Charge } from "@/lib/policy/types";
import type { Charge as ChargeRow } from "../database/generated/client";
import { firstIdAt, timeOfId } from "../ledger/ids";
import type { Source } from "../ledger/memory";
import { table } from "../ledger/table";
import type { Turn } from "../ledger/turn";
import { digest } from "../tokens";

const CHARGES = table<ChargeRow>("Charge", { key: "text", id: "uuid", before: "text", after: "text" })("id");

/** The sum in a window is `ever` less `beforeWindow`, until the window's oldest charge leaves it. */
interface Total {
  ever: bigint;
  beforeWindow: bigint;
  goodUntilMs: number;
}

const FOREVER_MS = Number.MAX_SAFE_INTEGER;

const totals: Source<Total> = {
  async load(client, keys, nowMs) {
    const windows = keys.map((key) => Number(key.split(" ")[1]));
    const { rows } = await client.query<{ after: string | null; before: string | null; id: string | null }>(
      `SELECT (SELECT after FROM "Charge" WHERE key = given.key ORDER BY id DESC LIMIT 1), oldest.before, oldest.id
       FROM unnest($1::text[], $2::uuid[]) WITH ORDINALITY AS given(key, start, place)
       LEFT JOIN LATERAL (SELECT * FROM "Charge" WHERE key = given.key AND id >= start ORDER BY id LIMIT 1) oldest ON true
       ORDER BY place`,
      [keys.map((key) => key.split(" ")[0]), windows.map((withinMs) => firstIdAt(nowMs - withinMs + 1))],
    );
    return rows.map(({ after, before, id }, index) => ({
      ever: BigInt(after ?? 0),
      beforeWindow: BigInt(before ?? after ?? 0),
      goodUntilMs: id ? timeOfId(id) + (windows[index] as number) : Infinity,
    }));
  },
  isStale: (total, nowMs) => total.goodUntilMs <= nowMs,
};

export function totalOf(turn: Turn, key: string, withinMs = FOREVER_MS): bigint {
  const { ever, beforeWindow } = turn.get(totals, `${digest(key)} ${withinMs}`);
  return ever - beforeWindow;
}

export function charge(turn: Turn, charges: readonly Charge[]): void {
  for (const { key, amount, withinMs = FOREVER_MS } of charges) {
    const stored = digest(key);
    const { ever, beforeWindow, goodUntilMs } = turn.get(totals, `${stored} ${withinMs}`);
    turn.insert(CHARGES, { key: stored, id: turn.newId(), before: String(ever), after: String(ever + amount) });
    turn.set(totals, `${stored} ${withinMs}`, {
      ever: ever + amount,
      beforeWindow,
      goodUntilMs: Math.min(goodUntilMs, turn.nowMs + withinMs),
    });
  }
}
