import type { CallFilter } from "@/lib/contracts/browsing";
import { secondHash } from "./bloom";
import { hashOf } from "./grams";

const PAIRED = ["agent", "tool", "verdict", "reason", "rule", "stopped", "stoppedFor", "flag"] as const;

export type Facets = { [Name in (typeof PAIRED)[number] | "user"]?: CallFilter[Name] | null };

/** Each value and each pair, since two values can both be common and never meet. Users are too many to pair. */
export function facetHashes(facets: Facets): number[] {
  const named = PAIRED.flatMap((name) => (facets[name] ? `${name}\n${facets[name]}` : []));
  const pairs = named.flatMap((first, index) => named.slice(index + 1).map((second) => `${first}\n${second}`));
  const hashes = [...(facets.user ? [`user\n${facets.user}`] : []), ...pairs, ...named].map(hashOf);
  return [...hashes, ...hashes.map(secondHash)];
}
