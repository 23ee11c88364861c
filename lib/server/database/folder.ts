import { closeSync, mkdirSync, openSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tryLock } from "fs-native-extensions";
import { SettingsError } from "../settings";

/** Takes the data folder for this process. The system releases the lock however the process ends. */
export function lockFolder(dataDir: string): () => void {
  let descriptor: number;
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    // The folder holds the secret, and by default lies in the user's project.
    if (readdirSync(dataDir).length === 0) writeFileSync(join(dataDir, ".gitignore"), "*\n");
    descriptor = openSync(join(dataDir, "lock"), "a+", 0o600);
  } catch (error) {
    throw new SettingsError(`The data folder cannot be used: ${(error as Error).message}. Name another with --data.`);
  }
  if (tryLock(descriptor)) return () => closeSync(descriptor);
  closeSync(descriptor);
  throw new SettingsError(`Another Haltline server is using ${dataDir}. Stop it, or name another folder with --data.`);
}
