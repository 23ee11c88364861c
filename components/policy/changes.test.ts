import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeChanges } from "./changes";

test("changes to different parts are both kept", () => {
  const lines = Array.from({ length: 20 }, (_, index) => `line ${index}`);
  const edit = fc.record({
    at: fc.nat(4),
    removed: fc.nat(3),
    added: fc.array(fc.constantFrom("x", "y"), { maxLength: 3 }),
  });
  fc.assert(
    fc.property(edit, edit, fc.constantFrom("", "\n"), (early, late, end) => {
      const withLate = lines.toSpliced(late.at + 16, late.removed, ...late.added);
      const [withEarly, withBoth] = [lines, withLate].map(
        (text) => text.toSpliced(early.at, early.removed, ...early.added).join("\n") + end,
      );
      const [base, other] = [lines.join("\n") + end, withLate.join("\n") + end];
      expect(mergeChanges(base, withEarly as string, other)).toBe(withBoth);
      expect(mergeChanges(base, other, withEarly as string)).toBe(withBoth);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a change stays with its tool when other tools have the same lines", () => {
  const tool = (name: string, tier = "high") => `${name}:\n  effect: send\n  tier: ${tier}\n  targets: []\n`;
  const merged = mergeChanges(tool("a") + tool("b"), tool("a") + tool("b", "low"), tool("new") + tool("a") + tool("b"));
  expect(merged).toBe(tool("new") + tool("a") + tool("b", "low"));
});

test("changes to the same line are not merged", () => {
  expect(mergeChanges("tier: high\n", "tier: low\n", "tier: blocked\n")).toBeUndefined();
});
