import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) fail(`Haltline needs Node 20.19 or later. This is ${process.version}.`);

// Next and Prisma report usage unless told not to. Every child process inherits this.
Object.assign(process.env, { NEXT_TELEMETRY_DISABLED: "1", CHECKPOINT_DISABLE: "1" });

/** @param {string} [path] @returns {string} */
export const inRoot = (path = "") => join(fileURLToPath(import.meta.url), "../..", path);

/** @param {string} message @returns {never} */
export function fail(message) {
  console.error(message);
  process.exit(1);
}

/**
 * Runs a program in the project's folder, and says whether it succeeded.
 * @param {string} program @param {string[]} args @param {import("node:child_process").SpawnSyncOptions} [options]
 * @returns {boolean}
 */
export function run(program, args, options = {}) {
  const { status, signal } = spawnSync(program, args, { cwd: inRoot(), stdio: "inherit", ...options });
  if (signal === "SIGINT") process.exit(130);
  return status === 0;
}

/**
 * @param {string[]} args @param {import("node:child_process").SpawnSyncOptions} [options]
 * @returns {boolean}
 */
export function npm(args, options = {}) {
  const cli = process.env.npm_execpath;
  // The npm that started this script needs no shell, which npm.cmd on Windows does.
  return cli?.endsWith("npm-cli.js") ? run(process.execPath, [cli, ...args], options) : run("npm", args, options);
}

/**
 * Runs a program from node_modules. It is never downloaded.
 * @param {string[]} command @param {import("node:child_process").SpawnSyncOptions} [options]
 * @returns {boolean}
 */
export const tool = (command, options) => npm(["exec", "--no", "--global=false", "--", ...command], options);

/** Debian's sh dies of the signal that npm passes on, and leaves its command running. @returns {void} */
export function stopWithParent() {
  if (!process.env.npm_lifecycle_event) return;
  const parent = process.ppid;
  setInterval(() => process.ppid === parent || process.kill(process.pid, "SIGTERM"), 100).unref();
}
