import { hash, hkdfSync, randomBytes } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Settings, SettingsError } from "./settings";

export interface Keys {
  sessions: string;
  links: string;
  args: string;
  chain: string;
  check: string;
  /** A 32-byte key for one purpose. */
  derive: (purpose: string) => Buffer;
}

const secretFile = ({ dataDir }: Settings): string => join(dataDir, "secret");

export function readKeys(settings: Settings): Keys {
  if (!settings.secret && settings.databaseUrl) {
    throw new SettingsError(
      "With DATABASE_URL, set HALTLINE_SECRET too, the same on every node. `openssl rand -hex 32` makes one. Keep it with your backups.",
    );
  }
  if (!settings.secret && !existsSync(secretFile(settings))) {
    throw new SettingsError(
      `There is no secret in ${settings.dataDir}. Name the server's folder with --data, or set HALTLINE_SECRET.`,
    );
  }
  const secret = settings.secret ?? readFileSync(secretFile(settings), "utf8").trim();
  const derive = (purpose: string): Buffer => Buffer.from(hkdfSync("sha256", secret, "haltline", purpose, 32));
  return {
    sessions: derive("sessions").toString("base64url"),
    links: derive("links").toString("base64url"),
    args: derive("argsHash").toString("base64url"),
    chain: derive("chain").toString("base64url"),
    check: derive("check").toString("base64url"),
    derive,
  };
}

/** For a new embedded database, while its folder is locked. */
export function createSecret(settings: Settings): void {
  if (!settings.secret && !existsSync(secretFile(settings))) saveSecret(settings, randomBytes(32).toString("hex"));
}

export function saveSecret(settings: Settings, secret: string): void {
  const file = secretFile(settings);
  writeFileSync(`${file}.new`, `${secret}\n`, { mode: 0o600, flush: true });
  renameSync(`${file}.new`, file);
}

/** SHA-512/256 cannot be length-extended, so a fixed-length key in front makes it a MAC, at a fifth of an HMAC's cost. */
export const sign = (key: string, text: string): string => hash("sha512-256", key + text, "base64url");

/** Ties a person's name to an audit entry. Keyed, so that an export does not let the name be guessed. */
export const nameDigest = (keys: Keys, id: string, name: string | null): string | undefined =>
  name === null ? undefined : sign(keys.chain, `name ${id} ${name}`).slice(0, 22);
