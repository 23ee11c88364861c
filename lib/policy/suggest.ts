import { distance } from "fastest-levenshtein";

const letters = (name: string): string => [...name].sort().join("");

/** A clause to end a message with, or nothing when no known name is close. */
export function didYouMean(name: string, known: Iterable<string>): string {
  let best: string | undefined;
  let bestDistance = Math.max(2, name.length / 3);
  for (const candidate of known) {
    const apart = distance(name.toLowerCase(), candidate.toLowerCase());
    // Of two that are equally close, swapped letters are the likelier slip.
    const score = apart - (letters(candidate) === letters(name) ? 0.5 : 0);
    if (score <= bestDistance) [best, bestDistance] = [candidate, score];
  }
  return best === undefined ? "" : ` (did you mean "${best}"?)`;
}
