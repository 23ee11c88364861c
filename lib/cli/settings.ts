import { readSettings, type Settings, SettingsError } from "@/lib/server/settings";
import { Failure } from "./failure";

export interface SettingsFlags {
  port?: string;
  host?: string;
  data?: string;
}

/** Runs `use` on the server's settings. A wrong one ends the command with its message. */
export async function withSettings<Value>(
  { port, host, data }: SettingsFlags,
  use: (settings: Settings) => Value,
): Promise<Awaited<Value>> {
  try {
    return await use(readSettings(process.env, { port, host, dataDir: data }));
  } catch (error) {
    throw error instanceof SettingsError ? new Failure(error.message) : error;
  }
}
