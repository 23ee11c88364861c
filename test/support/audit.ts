import { createHash } from "node:crypto";
import { expect } from "vitest";
import type { TestServer } from "./server";

/** Every audit entry, after checking that each names the one before it and that the head names the last. */
export async function auditEntries(server: TestServer) {
  const [{ hash, length, batches }] = await server.sql(
    `SELECT hash, length, ARRAY(SELECT entries FROM "AuditBatch" ORDER BY first) AS batches FROM "Chain"`,
  );
  const lines = Buffer.concat(batches).toString().split("\n").slice(0, -1);
  const hashes = lines.map((line) => createHash("sha256").update(line).digest("base64url"));
  const entries = lines.map((line) => JSON.parse(line));
  expect(entries.map(({ n }) => n)).toEqual(Array.from({ length: Number(length) }, (_, index) => index + 1));
  expect([...entries.slice(1).map(({ prev }) => prev), hash]).toEqual(hashes);
  return entries;
}
