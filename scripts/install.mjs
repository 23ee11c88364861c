import { existsSync, readFileSync } from "node:fs";
import { fail, inRoot, npm } from "./run.mjs";

/** npm's own record of what it has installed. */
export const INSTALLED = "node_modules/.package-lock.json";

/** @param {string} file @returns {Record<string, { version?: string, optional?: boolean }>} */
const packagesIn = (file) => (existsSync(inRoot(file)) ? JSON.parse(readFileSync(inRoot(file), "utf8")).packages : {});

/** Installs the locked packages, those for building included, unless they are all there. @returns {void} */
export function install() {
  const installed = packagesIn(INSTALLED);
  const complete = Object.entries(packagesIn("package-lock.json")).every(
    ([path, { version, optional }]) =>
      path === "" || optional || (path in installed && installed[path]?.version === version),
  );
  if (complete) return;
  console.error("Installing packages...");
  // No package needs its install script, and some would download a program. --no-save keeps the lock file as it is.
  const flags = ["--include=dev", "--ignore-scripts", "--no-save", "--no-audit", "--no-fund", "--loglevel=error"];
  // These two undo what an outer `npm install --global` or `npm pack --dry-run` hands down.
  const here = ["--global=false", "--dry-run=false"];
  if (!npm(["install", ...flags, ...here], { stdio: ["ignore", 2, 2] })) fail("The packages could not be installed.");
}
