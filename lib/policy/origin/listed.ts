import type { ReportFault } from "../types";
import { readValues, type Value } from "./values";

export type Listed = (value: Value) => boolean;

const WILDCARDS = 'may hold a * only as in "*@example.com" or "https://example.com/*"';

/** The values that a policy trusts outright. */
export function compileListed(entries: (string | number)[], path: string[], report: ReportFault): Listed {
  const keys = new Set<string>();
  const domains = new Set<string>();
  const sites = new Map<string, string[]>();
  const siteOf = (link: string): string => /^(?:\w+:\/\/)?[^/?#]*/.exec(link)?.[0] ?? link;

  entries.map(String).forEach((entry, index) => {
    const isDomain = entry.startsWith("*@");
    const fixed = isDomain ? `a${entry.slice(1)}` : entry.replace(/\/\*$/, "/");
    const values = readValues(fixed);
    const { kind, plain = "" } = values[0] ?? {};
    if (fixed.includes("*")) report([...path, index], WILDCARDS);
    else if (fixed === entry) for (const { key } of values) keys.add(key);
    else if (isDomain && kind === "address") domains.add(plain.slice(2));
    else if (kind === "link") sites.set(siteOf(plain), [...(sites.get(siteOf(plain)) ?? []), plain]);
    else report([...path, index], WILDCARDS);
  });

  return ({ kind, plain, key }) => {
    if (keys.has(key)) return true;
    // A local part with %, ! or @ in it asks some mail servers to pass the message on.
    if (kind === "address") return domains.has(/^[^%!@]+@([^@]+)$/.exec(plain)?.[1] ?? "");
    const isWithin = (prefix: string): boolean =>
      plain.startsWith(prefix) && /^[/?#]?$/.test(plain[prefix.length] ?? "");
    return kind === "link" && (sites.get(siteOf(plain))?.some(isWithin) ?? false);
  };
}
