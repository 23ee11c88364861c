import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { openDatabase } from "@/lib/server/database/open";
import { readSettings } from "@/lib/server/settings";
import { bundle } from "../../scripts/bundle.mjs";
import { startPostgres } from "./postgres";

declare module "vitest" {
  interface ProvidedContext {
    /** A PostgreSQL server, or a migrated embedded folder to copy. Each test server gets a database of its own. */
    backend: { scratch: string; postgresUrl?: string; template?: string };
  }
}

export default async function setup(project: TestProject) {
  await bundle();
  const scratch = mkdtempSync(join(tmpdir(), "haltline-test-"));
  const postgres = project.name === "postgres" ? await startPostgres() : undefined;
  const template = postgres ? undefined : join(scratch, "template");
  if (template) await (await openDatabase(readSettings({}, { dataDir: template }))).close();
  project.provide("backend", { scratch, postgresUrl: postgres?.url, template });
  return () => {
    postgres?.stop();
    rmSync(scratch, { recursive: true, force: true });
  };
}
