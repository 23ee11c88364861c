import { join } from "node:path";
import pg from "pg";
import { EmbeddedServer } from "../database/embedded";
import { lockFolder } from "../database/folder";
import { type Settings, SettingsError } from "../settings";

// Text forms that both kinds of database write and read alike, and no limit on a slow disk's pauses.
const SESSION = `
  SET TIME ZONE 'UTC'; SET DateStyle = ISO; SET bytea_output = hex; SET extra_float_digits = 3;
  SET synchronous_commit = on; SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0`;

/** One connection to the database as it is: the backup that comes before an upgrade must not be what migrates it. */
export async function withSession<Result>(
  { databaseUrl, dataDir }: Settings,
  use: (client: pg.Client) => Promise<Result>,
): Promise<Result> {
  const unlock = databaseUrl ? undefined : lockFolder(dataDir);
  const embedded = new EmbeddedServer(join(dataDir, "database"));
  const client = new pg.Client(
    databaseUrl
      ? { connectionString: databaseUrl }
      : { stream: () => embedded.connect(), user: "postgres", database: "postgres", ssl: false },
  ).on("error", () => {});
  try {
    await client.connect().catch((error: NodeJS.ErrnoException) => {
      throw new SettingsError(`The database cannot be opened: ${error.message || error.code}`);
    });
    await client.query(SESSION);
    return await use(client);
  } catch (error) {
    throw error instanceof pg.DatabaseError ? new SettingsError(`The database refused: ${error.message}.`) : error;
  } finally {
    await client.end();
    await embedded.close().finally(unlock);
  }
}
