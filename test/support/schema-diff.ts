import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { PrismaPg } from "@prisma/adapter-pg";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import * as bindings from "@prisma/schema-engine-wasm/schema_engine_bg";
import { packagePath } from "@/lib/server/package-path";

const ENGINE = dirname(createRequire(import.meta.url).resolve("@prisma/schema-engine-wasm"));
const SCHEMA = packagePath("prisma", "schema.prisma");
const CATALOG_CHAR = 18;
const TEXT = 25;

/**
 * The SQL that would take a database to the schema. Prisma's native engine is a download, so this runs its WASM build.
 * @param {import("pg").Pool} pool
 * @returns {Promise<string>}
 */
export async function schemaDiff(pool) {
  const module = new WebAssembly.Module(readFileSync(join(ENGINE, "schema_engine_bg.wasm")));
  const { exports } = new WebAssembly.Instance(module, { "./schema_engine_bg.js": /** @type {any} */ bindings });
  /** @type {any} */ bindings.__wbg_set_wasm(exports);
  /** @type {Function} */ exports.__wbindgen_start();

  // The adapter has no mapping for the catalog's one-byte type.
  const query = async (/** @type {any[]} */ ...args) => {
    const result = await pool.query(args[0], args[1]);
    for (const field of result.fields ?? []) if (field.dataTypeID === CATALOG_CHAR) field.dataTypeID = TEXT;
    return result;
  };
  const adapter = bindMigrationAwareSqlAdapterFactory(new PrismaPg(Object.create(pool, { query: { value: query } })));
  const content = readFileSync(SCHEMA, "utf8");
  const files = [{ path: SCHEMA, content }];
  const engine = await bindings.SchemaEngine.new({ datamodels: [[SCHEMA, content]] }, () => {}, adapter);
  const { stdout } = await engine.diff({
    from: { tag: "schemaDatasource", files, configDir: dirname(SCHEMA) },
    to: { tag: "schemaDatamodel", files },
    script: true,
    exitCode: null,
    filters: { externalTables: [], externalEnums: [] },
  });
  return (stdout ?? "").replace(/^--.*\n/gm, "").trim();
}
