import type { Pool } from "pg";
import type { Page } from "@/lib/contracts/common";
import type { Author } from "@/lib/contracts/sharing";
import type { Sharing } from "@/lib/policy/sharing";
import type { ContextChange } from "../database/generated/client";
import { inOrder, type Source } from "../ledger/memory";
import { table } from "../ledger/table";
import type { Turn } from "../ledger/turn";
import { lightPage } from "./limits";

export interface Place {
  region: string;
  key: string;
}

export type Latest = Omit<ContextChange, "before">;

const CHANGES = table<ContextChange>("ContextChange", {
  id: "uuid",
  rootId: "uuid",
  region: "text",
  key: "text",
  version: "int4",
  agent: "text",
  taskId: "uuid",
  personId: "uuid",
  owner: "text",
  before: "bytea",
  after: "bytea",
  afterDigest: "text",
  createdAt: "timestamptz",
})("id");

/** A line break cannot be part of either name. */
const nameOf = (rootId: string, { region, key }: Place): string => `${rootId}\n${region}\n${key}`;

const latest: Source<Latest | null> = {
  async load(client, names) {
    const { rows } = await client.query<Latest>(
      `SELECT c.* FROM unnest($1::text[]) AS name, string_to_array(name, e'\\n') AS part, LATERAL (
         SELECT id, "rootId", region, key, version, agent, "taskId", "personId", owner, after, "afterDigest", "createdAt"
         FROM "ContextChange" WHERE "rootId" = part[1]::uuid AND region = part[2] AND key = part[3]
         ORDER BY version DESC LIMIT 1) c`,
      [names],
    );
    return inOrder(names, rows, (row) => nameOf(row.rootId, row));
  },
  extraBytes: (change) => change?.after.length ?? 0,
};

export const latestAt = (turn: Turn, rootId: string, places: Place[]): (Latest | null)[] =>
  turn.getAll(
    latest,
    places.map((place) => nameOf(rootId, place)),
  );

/** By a change's id. */
export const versions: Source<number | null> = {
  async load(client, ids) {
    const { rows } = await client.query<Latest>('SELECT id, version FROM "ContextChange" WHERE id = ANY ($1)', [ids]);
    return inOrder(ids, rows, ({ id }) => id).map((row) => row?.version ?? null);
  },
};

export function putChange(turn: Turn, change: Latest, before: ContextChange["before"]): void {
  turn.insert(CHANGES, { ...change, before });
  turn.set(latest, nameOf(change.rootId, change), change);
  turn.set(versions, change.id, change.version);
}

export function authorOf(change: Latest | null): Author {
  if (!change) return { kind: "policy" };
  const { agent, taskId, personId } = change;
  return agent && taskId ? { kind: "agent", agent, taskId } : { kind: "person", personId: personId as string };
}

interface Listing {
  /** Without it, every region. */
  region?: string;
  after: Place;
  limit: number;
  cursorOf: (place: Place) => string;
}

/** The keys that have a value, whether written or given by the policy. */
export async function listPlaces(pool: Pool, sharing: Sharing, rootId: string, listing: Listing): Promise<Page<Place>> {
  const { region = null, after, limit, cursorOf } = listing;
  const initial = [...sharing.regions].flatMap(([region, { initial }]) =>
    [...initial.keys()].map((key) => ({ region, key })),
  );
  const wanted = "(region, key) > ($2, $3) AND ($4::text IS NULL OR region = $4) ORDER BY region, key LIMIT $5";
  const { rows } = await pool.query<Place & { bytes: number }>(
    `SELECT region, key, coalesce((SELECT octet_length(after) FROM "ContextChange" c
         WHERE "rootId" = $1 AND c.region = p.region AND c.key = p.key ORDER BY version DESC LIMIT 1), 0) AS bytes
     FROM ((SELECT region, key FROM "ContextChange" WHERE "rootId" = $1 AND version = 1 AND ${wanted})
       UNION (SELECT * FROM unnest($6::text[], $7::text[]) AS given(region, key) WHERE ${wanted})) p
     ORDER BY region, key`,
    [
      rootId,
      after.region,
      after.key,
      region,
      limit + 1,
      initial.map(({ region }) => region),
      initial.map(({ key }) => key),
    ],
  );
  return lightPage(rows, limit, cursorOf);
}
