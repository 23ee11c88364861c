import type { FastifyInstance } from "fastify";
import type { Bodies } from "./bodies";
import type { EvidenceCache } from "./calls/evidence";
import type { Database } from "./database/open";
import type { Credentials } from "./http/credentials";
import type { AddRoute } from "./http/route";
import type { Ledger } from "./ledger/ledger";
import type { Bus } from "./live/bus";
import type { Keys } from "./secret";
import type { Settings } from "./settings";

/** What every feature is given. */
export interface Services {
  settings: Settings;
  keys: Keys;
  bodies: Bodies;
  /** For a route that is not JSON in and JSON out. It must check its caller with `permit`. */
  app: FastifyInstance;
  pool: Database["pool"];
  prisma: Database["prisma"];
  ledger: Ledger;
  evidence: EvidenceCache;
  bus: Bus;
  credentials: Credentials;
  route: AddRoute;
  /** Aborted when the server starts to shut down. */
  closing: AbortSignal;
}

/** Adds routes. One that works in the background gives the function that stops it. */
export type Feature = (services: Services) => void | (() => Promise<void>);
