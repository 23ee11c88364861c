import { join } from "node:path";
import { grantServing } from "@/lib/server/audit/protection";
import { openDatabase } from "@/lib/server/database/open";
import { writeBackup } from "@/lib/server/keeping/backup";
import { readCatalog } from "@/lib/server/keeping/catalog";
import { restoreBackup } from "@/lib/server/keeping/restore";
import { Failure } from "../failure";
import { readTextFile } from "../files";
import { type SettingsFlags, withSettings } from "../settings";
import { print, printAside } from "../terminal";
import { openInput, toOutput } from "./streams";

export function backup(file: string, flags: SettingsFlags): Promise<void> {
  return withSettings(flags, async (settings) => {
    const { rows } = await toOutput(file, (output) => writeBackup(settings, output));
    const secret = settings.databaseUrl || settings.secret ? "HALTLINE_SECRET" : join(settings.dataDir, "secret");
    printAside(
      `Backed up ${rows} rows. Restoring them needs the secret, which is not in the backup: keep ${secret} too.`,
    );
  });
}

export async function restore(file: string, flags: SettingsFlags & { secretFile?: string }): Promise<void> {
  const given = flags.secretFile === undefined ? undefined : (await readTextFile(flags.secretFile)).trim();
  const input = await openInput(file);
  await withSettings(flags, async (settings) => {
    const { rows, at } = await restoreBackup(
      { ...settings, secret: given ?? settings.secret },
      input,
      given !== undefined,
    );
    print(`Restored ${rows} rows, as of ${at}.`);
    if (settings.databaseUrl || !given) printAside("Start the server with the same secret.");
  });
}

export function migrate(flags: SettingsFlags & { grant?: string }): Promise<void> {
  return withSettings(flags, async (settings) => {
    const { grant } = flags;
    if (grant && !settings.databaseUrl)
      throw new Failure("--grant needs DATABASE_URL: the embedded database has no roles.");
    const { pool, close } = await openDatabase(settings);
    try {
      if (grant)
        await grantServing(
          pool,
          grant,
          (await readCatalog(pool)).map(({ name }) => name),
        );
    } finally {
      await close();
    }
    print(
      `The database is up to date.${grant ? ` The role ${grant} can serve from it, and cannot change its audit log.` : ""}`,
    );
  });
}
