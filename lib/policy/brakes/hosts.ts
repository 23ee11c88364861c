import { hash } from "node:crypto";
import { isJsonObject, type Json, type JsonObject } from "@/lib/contracts/common";
import type { ToolDocument } from "@/lib/contracts/policy";
import { parseArgumentPath, valuesAt } from "../arguments/paths";

const MAX_HOSTS = 16;
const MAX_DEPTH = 4;
const ADDRESS_NAME = /(?:url|uri)s?$|^(?:href|endpoint)$/i;
const HAS_SCHEME = /^\s*(?:https?|wss?):/i;
const BARE_HOST = /^\s*(?:\/\/)?(?:[\p{L}\d-]+\.)+[\p{L}\d-]+\.?(?:[:/?#]|\s*$)/u;

export type HostFinder = (args: JsonObject) => string[];

/** Spellings of one site give one name. */
function hostOf(address: Json): string | undefined {
  if (typeof address !== "string") return undefined;
  const start = address.slice(0, 2000);
  const url = HAS_SCHEME.test(start)
    ? URL.parse(start)
    : BARE_HOST.test(start)
      ? URL.parse(`https://${start.trim()}`)
      : null;
  if (!url) return undefined;
  // Hosts are stored and shown as they are, and a long label may be a secret on its way out.
  const name = url.hostname
    .replace(/^www\.|\.$/g, "")
    .replace(/[^.]{25,}/g, (label) => `${label.slice(0, 4)}…${hash("sha256", label).slice(0, 6)}`);
  return (["", "80", "443"].includes(url.port) ? name : `${name}:${url.port}`).slice(-260);
}

function collectNamed(value: Json, depth: number, found: Json[]): Json[] {
  if (depth > MAX_DEPTH) return found;
  if (Array.isArray(value)) for (const item of value) collectNamed(item, depth + 1, found);
  else if (isJsonObject(value)) {
    for (const key in value) {
      if (ADDRESS_NAME.test(key)) found.push(value[key] as Json);
      else collectNamed(value[key] as Json, depth + 1, found);
    }
  }
  return found;
}

/** A message that starts with a link is not an address. */
const isWholeAddress = (value: Json): boolean =>
  typeof value === "string" && HAS_SCHEME.test(value) && !/\s/.test(value.trim());

/** Where a call goes: its `kind: url` arguments, or else those named like `url`, or else any that is one whole address. */
export function hostFinder({ args: checks }: ToolDocument): HostFinder {
  const declared = Object.entries(checks ?? {}).flatMap(([path, check]) => {
    const parsed = "kind" in check && check.kind === "url" ? parseArgumentPath(path) : undefined;
    return parsed ? [parsed] : [];
  });
  return (args) => {
    const addresses =
      declared.length > 0
        ? declared.flatMap((path) => valuesAt(args, path).map(({ value }) => value))
        : collectNamed(args, 0, []);
    if (addresses.length === 0)
      for (const key in args) if (isWholeAddress(args[key] as Json)) addresses.push(args[key] as Json);
    if (addresses.length === 0) return [];
    const hosts = new Set<string>();
    for (const address of addresses.flat()) {
      const host = hostOf(address);
      // Calls with more hosts than that share the bucket and breaker of calls with none.
      if (host && hosts.add(host).size === MAX_HOSTS) return [...hosts, ""];
    }
    return [...hosts];
  };
}

/** A call with no address still has one bucket and one breaker. */
export const destinations = (hosts: string[] | undefined): string[] => (hosts?.length ? hosts : [""]);
