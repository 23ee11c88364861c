import { execFileSync } from "node:child_process";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findPostgres } from "../../scripts/system.mjs";
import { freePort } from "./ports";

/** PostgreSQL will not run as root. */
function account(): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const id = (flag: string): number => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

export interface Postgres {
  /** With no database name. */
  url: string;
  crash: () => void;
  start: () => void;
  stop: () => void;
}

/** A throwaway server on loopback, with its default durability. */
export async function startPostgres(): Promise<Postgres> {
  const bin = findPostgres();
  if (!bin) throw new Error("No PostgreSQL server was found. Install your system's postgresql package.");
  const directory = mkdtempSync(join(tmpdir(), "haltline-postgres-"));
  const user = account();
  if (user.uid !== undefined) chownSync(directory, user.uid, user.gid as number);
  const run = (program: string, ...args: string[]): void =>
    void execFileSync(join(bin, program), ["-D", join(directory, "data"), ...args], {
      ...user,
      cwd: directory,
    });
  const port = await freePort();
  // A zone other than UTC shows any code that assumes it.
  const options = `-p ${port} -h 127.0.0.1 -k "" -c timezone=Asia/Kolkata`;
  const start = (): void => run("pg_ctl", "start", "-w", "-l", join(directory, "log"), "-o", options);
  const crash = (): void => run("pg_ctl", "stop", "-m", "immediate");
  run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync");
  start();
  return {
    url: `postgres://postgres@127.0.0.1:${port}`,
    start,
    crash,
    stop() {
      crash();
      rmSync(directory, { recursive: true, force: true });
    },
  };
}
