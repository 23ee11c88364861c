import { hash } from "node:crypto";
import type { JsonObject } from "@/lib/contracts/common";
import type { ToolDocument } from "@/lib/contracts/policy";
import { parseArgumentPath, valuesAt } from "../arguments/paths";

const MAX_HOSTS = 16;
const WEB_ADDRESS = /^\s*(?:https?|wss?):/i;

export type HostFinder = (args: JsonObject) => string[];

/** Hosts are stored and shown as they are, and a long label may be a secret on its way out. */
function hostOf({ hostname, port }: URL): string {
  const name = hostname
    .replace(/\.$/, "")
    .replace(/[^.]{25,}/g, (label) => `${label.slice(0, 4)}…${hash("sha256", label).slice(0, 6)}`);
  return (name + (port && `:${port}`)).slice(-260);
}

/** Where a call goes: the hosts in its `url` arguments or, if the policy names none, in any argument that starts as an address. */
export function hostFinder({ args: checks }: ToolDocument): HostFinder {
  const declared = Object.entries(checks ?? {}).flatMap(([path, check]) => {
    const parsed = "kind" in check && check.kind === "url" ? parseArgumentPath(path) : undefined;
    return parsed ? [parsed] : [];
  });
  return (args) => {
    const values =
      declared.length > 0
        ? declared.flatMap((path) => valuesAt(args, path).map(({ value }) => value))
        : Object.values(args);
    const hosts: string[] = [];
    for (const value of values) {
      for (const item of Array.isArray(value) ? value : [value]) {
        const url = typeof item === "string" && WEB_ADDRESS.test(item) ? URL.parse(item) : null;
        const host = url && hostOf(url);
        if (host && !hosts.includes(host) && hosts.push(host) === MAX_HOSTS) return hosts;
      }
    }
    return hosts;
  };
}

/** A call with no address still has one bucket and one breaker. */
export const destinations = (hosts: string[] | undefined): string[] => (hosts?.length ? hosts : [""]);
