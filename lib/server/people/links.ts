import { randomBytes, timingSafeEqual } from "node:crypto";
import { ApiError } from "../http/problem";
import { type Keys, readKeys, sign } from "../secret";
import { localUrl, type Settings } from "../settings";
import { digest } from "../tokens";

/** Signed with the server's secret, so one can be made without the database, which a running server has locked. */
interface Link {
  purpose: "setup" | "recover";
  email?: string;
  nonce: string;
  expiresAtMs: number;
}

const HOUR_MS = 3_600_000;

function makeLink(keys: Keys, base: string, link: Omit<Link, "nonce">): string {
  const payload = Buffer.from(JSON.stringify({ ...link, nonce: randomBytes(9).toString("base64url") })).toString(
    "base64url",
  );
  // After the #, the token stays out of proxies' logs.
  return `${base}/${link.purpose}#${payload}.${sign(keys.links, payload)}`;
}

export const setupLink = (keys: Keys, base: string): string =>
  makeLink(keys, base, { purpose: "setup", expiresAtMs: Date.now() + 24 * HOUR_MS });

export function recoveryLink(settings: Settings, email: string): string {
  const base = settings.publicUrl ?? localUrl(settings.host, settings.port);
  return makeLink(readKeys(settings), base, {
    purpose: "recover",
    email: email.trim().toLowerCase(),
    expiresAtMs: Date.now() + HOUR_MS,
  });
}

export function readLink(keys: Keys, token: string, purpose: Link["purpose"], nowMs: number): Link {
  const [payload = "", signature = ""] = token.split(".");
  const isSigned = timingSafeEqual(Buffer.from(digest(signature)), Buffer.from(digest(sign(keys.links, payload))));
  const link = isSigned ? (JSON.parse(Buffer.from(payload, "base64url").toString()) as Link) : undefined;
  if (link?.purpose === purpose && link.expiresAtMs > nowMs) return link;
  const remedy = purpose === "setup" ? "Start the server again for a new one." : "`haltline recover` prints a new one.";
  throw new ApiError(403, `This link is incomplete or has expired. ${remedy}`);
}
