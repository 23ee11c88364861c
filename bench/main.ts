import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ADMIN_TOKEN } from "@/test/support/api";
import { startPostgres } from "@/test/support/postgres";
import { ServerProcess } from "@/test/support/process";
import { measureAudit } from "./audit";
import { measureBrowsing } from "./browsing";
import { measureDecisions } from "./decide";
import { POLICY } from "./loads";
import { measureLoop } from "./loop";
import { measureOrigin } from "./origin";
import { measureThroughput } from "./throughput";

const USUAL = ["policy", "loop", "throughput"];
const PARTS = [...USUAL, "browsing"];
const chosen = process.argv.length > 2 ? process.argv.slice(2) : USUAL;
if (!chosen.every((part) => PARTS.includes(part))) throw new Error(`The benchmark's parts are: ${PARTS.join(", ")}`);

const rounded = (figures: object): object =>
  JSON.parse(
    JSON.stringify(figures, (_, value: unknown) => (typeof value === "number" ? Number(value.toPrecision(3)) : value)),
  ) as object;

async function measureStart(server: ServerProcess): Promise<Record<string, number>> {
  await server.stop();
  const startedAt = performance.now();
  await server.start();
  const seconds = (performance.now() - startedAt) / 1000;
  await fetch(`${server.url}/sign-in`);
  await sleep(10_000);
  const kibibytes = Number(execFileSync("ps", ["-o", "rss=", "-p", String(server.child.pid)], { encoding: "utf8" }));
  return { "warm start, s": seconds, "idle memory, MB": (kibibytes * 1024) / 1e6 };
}

/** Gives `measure` the settings of an empty database of each kind. */
async function onBothDatabases(
  measure: (databases: [name: string, env: Record<string, string>][], folder: string) => Promise<void>,
): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "haltline-bench-"));
  const postgres = await startPostgres();
  const env = { HALTLINE_ADMIN_TOKEN: ADMIN_TOKEN, HALTLINE_SECRET: "a-secret-for-the-benchmark" };
  try {
    await measure(
      [
        ["embedded", { ...env, HALTLINE_DATA: join(folder, "data") }],
        ["PostgreSQL", { ...env, DATABASE_URL: `${postgres.url}/postgres` }],
      ],
      folder,
    );
  } finally {
    postgres.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}

async function measureServers(databases: [string, Record<string, string>][], folder: string): Promise<void> {
  const servers = new Map(databases.map(([name, env]) => [`Haltline, ${name}`, new ServerProcess(env)]));
  try {
    const loop: Record<string, object> = {};
    for (const [name, server] of servers) {
      await (await server.start()).admin.putPolicy(POLICY);
      if (chosen.includes("loop")) loop[name] = { ...(await measureStart(server)), ...(await measureLoop(server)) };
    }
    if (chosen.includes("loop")) console.table(rounded(loop));
    if (chosen.includes("throughput")) console.table(await measureThroughput(servers, folder));
  } finally {
    for (const server of servers.values()) if (server.url) await server.stop();
  }
}

console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}`);
if (chosen.includes("policy")) {
  console.table(rounded(await measureDecisions()));
  console.table(rounded(measureAudit()));
  console.log("The origin check:", rounded(await measureOrigin()));
}
if (chosen.includes("loop") || chosen.includes("throughput")) await onBothDatabases(measureServers);
if (chosen.includes("browsing")) {
  await onBothDatabases(async (databases) => {
    for (const [name, env] of databases)
      console.log(`With a million calls, ${name}:`, rounded(await measureBrowsing(env)));
  });
}
