import { redact } from "./secrets/mask";
import { SettingsError } from "./settings";

const LEVELS = ["debug", "info", "warn", "error"] as const;
export type LogLevel = (typeof LEVELS)[number];

let least = LEVELS.indexOf("info");

export function setLogLevel(given = ""): void {
  const level = LEVELS.indexOf((given.trim().toLowerCase() || "info") as LogLevel);
  if (level < 0) throw new SettingsError(`HALTLINE_LOG_LEVEL must be one of ${LEVELS.join(", ")}.`);
  least = level;
}

export const isLogged = (level: LogLevel): boolean => LEVELS.indexOf(level) >= least;

/** One JSON line on standard error. `fields` hold ids, names and numbers, never a body or a credential. */
export function log(level: LogLevel, event: string, fields: object): void {
  if (isLogged(level)) console.error(JSON.stringify({ time: new Date().toISOString(), level, event, ...fields }));
}

/** Only the error's own words are logged: its other fields may quote a request. */
export function logError(during: string, error: unknown): void {
  const cause = error instanceof Error ? (error.stack ?? error.message) : String(error);
  log("error", "failure", { during, cause: redact(cause) });
}
