import { type StructuredPatch, structuredPatch } from "diff";

/** Undefined when the texts differ so much that comparing them would hold up the page. */
export const changesBetween = (before: string, after: string, context = 3): StructuredPatch | undefined =>
  structuredPatch("", "", before, after, "", "", { context, timeout: 500, stripTrailingCr: true });

/** The lines of `base` that an edit replaces, and those that it puts in their place. */
function editsTo(base: string, changed: string): { from: number; to: number; lines: string[] }[] | undefined {
  return changesBetween(base, changed, 0)?.hunks.map(({ oldStart, oldLines, lines }) => ({
    from: oldStart - 1,
    to: oldStart - 1 + oldLines,
    lines: lines.filter((line) => line.startsWith("+")).map((line) => line.slice(1)),
  }));
}

/**
 * Both sets of changes to `base`, or undefined where they touch. It goes by position: a policy repeats its lines, so
 * looking for a patch's context could move a change to another tool.
 */
export function mergeChanges(base: string, mine: string, theirs: string): string | undefined {
  const [ofMine, ofTheirs] = [mine, theirs].map((changed) => editsTo(`${base}\n`, `${changed}\n`));
  if (!ofMine || !ofTheirs) return undefined;
  const lines = base.split("\n");
  const parts: string[][] = [];
  let done = -1;
  for (const edit of [...ofMine, ...ofTheirs].sort((a, b) => a.from - b.from)) {
    if (edit.from <= done) return undefined;
    parts.push(lines.slice(Math.max(0, done), edit.from), edit.lines);
    done = edit.to;
  }
  return [...parts, lines.slice(Math.max(0, done))].flat().join("\n");
}
