import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

/** One file for each server, so a token is never sent to another. */
function tokenFile(url: string): string {
  const name = createHash("sha256").update(url).digest("hex").slice(0, 32);
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "haltline", `${name}.token`);
}

export function savedToken(url: string): string | undefined {
  const file = tokenFile(url);
  return existsSync(file) ? readFileSync(file, "utf8") : undefined;
}

export function forgetToken(url: string): void {
  rmSync(tokenFile(url), { force: true });
}

/** Returns the file's path. */
export function saveToken(url: string, token: string): string {
  const file = tokenFile(url);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  // Made anew, since writing over a file keeps its old permissions.
  forgetToken(url);
  writeFileSync(file, token, { mode: 0o600, flag: "wx" });
  return file;
}
