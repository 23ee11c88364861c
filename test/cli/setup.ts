import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { packagePath } from "@/lib/server/package-path";

type Env = Record<string, string>;

/** A user's shell: an empty folder that is also their home, and only the variables given. */
export function newShell(env: Env = {}) {
  const folder = mkdtempSync(join(tmpdir(), "haltline-cli-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));

  function start(args: string[], options: { input?: string; env?: Env } = {}) {
    const child = spawn(process.execPath, [packagePath("dist", "haltline.js"), ...args], {
      cwd: folder,
      env: { HOME: folder, ...env, ...options.env } as NodeJS.ProcessEnv,
    });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const)
      child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
    child.stdin.end(options.input);
    const ended = once(child, "close").then(([status]) => ({ status, ...output }));
    onTestFinished(async () => {
      child.kill("SIGKILL");
      await ended;
    });
    const printed = (pattern: RegExp) => vi.waitUntil(() => pattern.exec(output.stdout)?.[0], { timeout: 40_000 });
    return { child, ended, printed };
  }

  return {
    folder,
    start,
    run: (...command: Parameters<typeof start>) => start(...command).ended,
    write: (name: string, content: string | Uint8Array) => writeFileSync(join(folder, name), content),
  };
}
