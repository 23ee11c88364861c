import { addStrike, type Strikes, strikesOf } from "@/lib/policy/counting";
import type { Source } from "../ledger/memory";
import { table } from "../ledger/table";
import type { Turn } from "../ledger/turn";
import { policyOf } from "../policy/current";

interface TreeRow {
  id: string;
  strikes: Strikes;
  strikesPolicy: number;
  resets: readonly (readonly [tool: string, attempt: number])[];
}

interface KnownTree extends TreeRow {
  /** The calls that are held or approved. */
  open: readonly { id: string; taskId: string; argsHash: string }[];
}

const TREES = table<TreeRow>("Tree", { id: "uuid", strikes: "jsonb", strikesPolicy: "int4", resets: "jsonb" })("id", [
  "strikes",
  "strikesPolicy",
  "resets",
]);

export const trees: Source<KnownTree> = {
  async load(client, ids) {
    const { rows } = await client.query<KnownTree>(
      `SELECT given.id, coalesce(strikes, '[]') AS strikes, coalesce("strikesPolicy", 0) AS "strikesPolicy",
         coalesce(resets, '[]') AS resets,
         (SELECT coalesce(json_agg(c), '[]')
          FROM (SELECT id, "taskId", "argsHash" FROM "Call" WHERE "rootId" = given.id AND "expiresAt" IS NOT NULL) c) AS open
       FROM unnest($1::uuid[]) WITH ORDINALITY AS given(id, place) LEFT JOIN "Tree" USING (id) ORDER BY place`,
      [ids],
    );
    return rows;
  },
  extraBytes: (tree) => tree.open.length * 200 + tree.strikes.length * 80,
};

export function plantTree(turn: Turn, id: string): void {
  turn.set(trees, id, { id, strikes: [], strikesPolicy: 0, resets: [], open: [] });
}

export function changeTree(turn: Turn, id: string, change: Partial<TreeRow>): void {
  const tree = { ...turn.get(trees, id), ...change };
  turn.upsert(TREES, tree);
  turn.set(trees, id, tree);
}

function strikesIn(turn: Turn, rootId: string): Strikes {
  const tree = turn.get(trees, rootId);
  return tree.strikesPolicy === policyOf(turn).version ? tree.strikes : [];
}

/** 72 bits tell a tree's calls apart. */
const short = (argsHash: string): string => argsHash.slice(0, 12);

export const countStrikes = (turn: Turn, rootId: string, argsHash: string): number =>
  strikesOf(strikesIn(turn, rootId), short(argsHash));

export function strike(turn: Turn, { rootId, argsHash }: { rootId: string; argsHash: string }): void {
  changeTree(turn, rootId, {
    strikes: addStrike(strikesIn(turn, rootId), short(argsHash)),
    strikesPolicy: policyOf(turn).version,
  });
}

export function clearStrikes(turn: Turn, rootId: string): void {
  if (strikesIn(turn, rootId).length > 0) changeTree(turn, rootId, { strikes: [] });
}
