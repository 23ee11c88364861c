import { Readable } from "node:stream";
import type { FastifyReply } from "fastify";
import { EntriesQuery, EraseUser, ReportScope } from "@/lib/contracts/audit";
import { SecretSearch } from "@/lib/contracts/secrets";
import { NoFields } from "../http/route";
import { eraseUser } from "../keeping/erase";
import { startRetention } from "../keeping/retention";
import { logError } from "../log";
import { searchSecret } from "../secrets/search";
import type { Feature } from "../services";
import { exportChain, recordReading } from "./chain";
import { checkAll } from "./check-all";
import { checkCall } from "./check-call";
import { auditState, listEntries } from "./log";
import { accountOf } from "./report";
import { reportPage } from "./report-page";
import { Streams } from "./streams";

const JSON_LINES = "application/x-ndjson";

/** A failure on the way breaks the connection, so that the reader cannot take a part for the whole. */
function stream(reply: FastifyReply, type: string, parts: AsyncIterable<string>): FastifyReply {
  const body = Readable.from(parts, { objectMode: false }).on("error", (error) => logError(reply.request.url, error));
  return reply.type(type).header("cache-control", "no-store").header("content-disposition", "attachment").send(body);
}

async function* jsonLines(values: AsyncIterable<unknown>): AsyncGenerator<string> {
  for await (const value of values) yield `${JSON.stringify(value)}\n`;
}

export const addAudit: Feature = (services) => {
  const { route } = services;
  const streams = new Streams(services);
  const read = { method: "GET", needs: "audit:read" } as const;
  // These are recorded, and a GET changes nothing.
  const take = { method: "POST", needs: "audit:read" } as const;

  route({ ...read, url: "/v1/audit" }, () => auditState(services, streams));
  route({ ...read, url: "/v1/audit/entries", query: EntriesQuery }, ({ query }) => listEntries(services, query));
  route({ method: "GET", url: "/v1/calls/:id/check", needs: "read" }, ({ id }) => checkCall(services, id));

  route({ ...take, url: "/v1/audit/check", body: NoFields }, ({ caller, reply }) =>
    stream(reply, JSON_LINES, jsonLines(checkAll(services, caller.actor))),
  );

  route({ ...take, url: "/v1/audit/export", body: NoFields }, async ({ caller, reply }) => {
    await recordReading(services, { type: "audit.exported", by: caller.actor });
    return stream(reply, JSON_LINES, exportChain(services));
  });

  route({ ...take, url: "/v1/audit/report", body: ReportScope }, async ({ caller, body, reply }) => {
    const account = await accountOf(services, body);
    const { from, to, task, user } = body;
    await recordReading(services, { type: "audit.reported", by: caller.actor, from, to, ofTask: task, ofUser: !!user });
    return stream(reply, "text/html; charset=utf-8", reportPage(services, account, caller.name));
  });

  route({ ...take, url: "/v1/audit/secret-search", body: SecretSearch }, ({ caller, body }) =>
    searchSecret(services, caller.actor, body),
  );

  route({ method: "POST", url: "/v1/erasures", needs: "data:manage", body: EraseUser }, ({ caller, body }) =>
    eraseUser(services, caller.actor, body),
  );

  const stops = [streams.start(), startRetention(services)];
  return async () => void (await Promise.all(stops.map((stop) => stop())));
};
