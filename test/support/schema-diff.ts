import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { PrismaPg } from "@prisma/adapter-pg";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import * as bindings from "@prisma/schema-engine-wasm/schema_engine_bg";
import pg from "pg";
import { packagePath } from "@/lib/server/package-path";

const SCHEMA = packagePath("prisma");
const { CHAR, TEXT } = pg.types.builtins;

// Prisma's native schema engine is a download, which closed networks refuse.
const engineFolder = dirname(createRequire(import.meta.url).resolve("@prisma/schema-engine-wasm"));
const wasm = new WebAssembly.Module(readFileSync(join(engineFolder, "schema_engine_bg.wasm")));
const { exports } = new WebAssembly.Instance(wasm, { "./schema_engine_bg.js": bindings as never });
(bindings as unknown as { __wbg_set_wasm(exports: unknown): void }).__wbg_set_wasm(exports);
(exports.__wbindgen_start as () => void)();

/** The SQL that would take a database to the schema, which is the body of the next migration. */
export async function schemaDiff(pool: pg.Pool): Promise<string> {
  const query = async (config: pg.QueryConfig, values: unknown[]) => {
    // From PostgreSQL 18 on, NOT NULL is listed as a constraint, of a kind that the engine panics on.
    const text = config.text.replace("contype NOT IN (", "contype NOT IN ('n', ");
    const result = await pool.query({ ...config, text }, values);
    // The adapter has no mapping for the catalog's one-byte type.
    for (const field of result.fields ?? []) if (field.dataTypeID === CHAR) field.dataTypeID = TEXT;
    return result;
  };
  const adapter = bindMigrationAwareSqlAdapterFactory(new PrismaPg(Object.create(pool, { query: { value: query } })));
  const files = readdirSync(SCHEMA)
    .filter((name) => name.endsWith(".prisma"))
    .map((path) => ({ path, content: readFileSync(join(SCHEMA, path), "utf8") }));
  const engine = await bindings.SchemaEngine.new(
    { datamodels: files.map(({ path, content }) => [path, content]) },
    () => {},
    adapter,
  );
  const { stdout } = await engine.diff({
    from: { tag: "schemaDatasource", files, configDir: SCHEMA },
    to: { tag: "schemaDatamodel", files },
    script: true,
    exitCode: null,
    filters: { externalTables: [], externalEnums: [] },
  });
  return (stdout ?? "").replace(/^--.*\n/gm, "").trim();
}
