import { PGlite } from "@electric-sql/pglite";
import { expect, test } from "vitest";
import { POSTGRES_FUNCTIONS } from "./postgres-functions";
import { setOf } from "./statement";

/** PostgreSQL calls these volatile because their answer changes, not because they change anything. */
const CHANGING = setOf(`
  array_sample array_shuffle clock_timestamp current_query currval gen_random_uuid lastval pg_blocking_pids pg_current_wal_lsn
  pg_database_size pg_indexes_size pg_is_in_recovery pg_last_wal_receive_lsn pg_last_wal_replay_lsn
  pg_last_xact_replay_timestamp pg_partition_ancestors pg_partition_tree pg_relation_size pg_table_size pg_tablespace_size
  pg_total_relation_size random random_normal timeofday uuidv4 uuidv7`);

test("every listed function is built in, and PostgreSQL says that it does not write", async () => {
  const database = new PGlite();
  const { rows } = await database.query<{ name: string; volatile: boolean }>(
    "SELECT proname AS name, bool_or(provolatile = 'v') AS volatile FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace GROUP BY 1",
  );
  await database.close();
  const harmless = new Set(
    rows.filter(({ name, volatile }) => !volatile || CHANGING.has(name)).map(({ name }) => name),
  );
  expect([...POSTGRES_FUNCTIONS].filter((name) => !harmless.has(name))).toEqual([]);
});
