import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ADMIN_TOKEN } from "@/test/support/api";
import { startPostgres } from "@/test/support/postgres";
import { ServerProcess } from "@/test/support/process";
import { measureDecisions } from "./decide";
import { POLICY } from "./loads";
import { measureLoop } from "./loop";
import { measureOrigin } from "./origin";
import { measureThroughput } from "./throughput";

const PARTS = ["policy", "loop", "throughput"];
const chosen = process.argv.length > 2 ? process.argv.slice(2) : PARTS;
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

async function measureServers(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "haltline-bench-"));
  const postgres = await startPostgres();
  const env = { HALTLINE_ADMIN_TOKEN: ADMIN_TOKEN, HALTLINE_SECRET: "a-secret-for-the-benchmark" };
  const servers = new Map([
    ["Haltline, embedded", new ServerProcess({ ...env, HALTLINE_DATA: join(folder, "data") })],
    ["Haltline, PostgreSQL", new ServerProcess({ ...env, DATABASE_URL: `${postgres.url}/postgres` })],
  ]);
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
    postgres.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}

console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}`);
if (chosen.includes("policy")) {
  console.table(rounded(await measureDecisions()));
  console.log("The origin check:", rounded(await measureOrigin()));
}
if (chosen.some((part) => part !== "policy")) await measureServers();
