import type { Charge } from "@/lib/policy/types";
import type { Charge as ChargeRow } from "../database/generated/client";
import { firstIdAt, timeOfId } from "../ledger/ids";
import type { Source } from "../ledger/memory";
import { table } from "../ledger/table";
import type { Turn } from "../ledger/turn";
import { digest } from "../tokens";

const CHARGES = table<ChargeRow>("Charge", { key: "text", id: "uuid", before: "text", after: "text" })("id");

const LATEST = 'SELECT after FROM "Charge" WHERE key = given.key ORDER BY id DESC LIMIT 1';

/** All that was ever charged under a key. */
const sums: Source<bigint> = {
  async load(client, keys) {
    const { rows } = await client.query<{ after: string | null }>(
      `SELECT (${LATEST}) FROM unnest($1::text[]) AS given(key)`,
      [keys],
    );
    return rows.map(({ after }) => BigInt(after ?? 0));
  },
};

/** What was charged before a window, by key and the window's length. New charges do not change it; time does. */
const sumsBefore: Source<{ sum: bigint; goodUntilMs: number }> = {
  async load(client, keys, nowMs) {
    const windows = keys.map((key) => Number(key.split(" ")[1]));
    const { rows } = await client.query<{ sum: string | null; id: string | null }>(
      `SELECT coalesce(oldest.before, (${LATEST})) AS sum, oldest.id
       FROM unnest($1::text[], $2::uuid[]) WITH ORDINALITY AS given(key, start, place)
       LEFT JOIN LATERAL (SELECT * FROM "Charge" WHERE key = given.key AND id >= start ORDER BY id LIMIT 1) oldest ON true
       ORDER BY place`,
      [keys.map((key) => key.split(" ")[0]), windows.map((withinMs) => firstIdAt(nowMs - withinMs + 1))],
    );
    return rows.map(({ sum, id }, index) => ({
      sum: BigInt(sum ?? 0),
      goodUntilMs: (id ? timeOfId(id) : nowMs) + (windows[index] as number),
    }));
  },
  isStale: ({ goodUntilMs }, nowMs) => goodUntilMs <= nowMs,
};

export function totalOf(turn: Turn, key: string, withinMs: number | undefined): bigint {
  const stored = digest(key);
  return turn.get(sums, stored) - (withinMs === undefined ? 0n : turn.get(sumsBefore, `${stored} ${withinMs}`).sum);
}

export function charge(turn: Turn, charges: readonly Charge[]): void {
  for (const { key, amount } of charges) {
    const stored = digest(key);
    const before = turn.get(sums, stored);
    turn.insert(CHARGES, { key: stored, id: turn.newId(), before: String(before), after: String(before + amount) });
    turn.set(sums, stored, before + amount);
  }
}
