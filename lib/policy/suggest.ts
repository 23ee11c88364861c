import { distance } from "fastest-levenshtein";

/** A clause to end a message with, or nothing when no known name is close. */
export function didYouMean(name: string, known: Iterable<string>): string {
  let best: string | undefined;
  let bestDistance = Math.max(2, name.length / 3);
  for (const candidate of known) {
    const apart = distance(name.toLowerCase(), candidate.toLowerCase());
    if (apart <= bestDistance) [best, bestDistance] = [candidate, apart];
  }
  return best === undefined ? "" : ` (did you mean "${best}"?)`;
}
