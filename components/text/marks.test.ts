import fc from "fast-check";
import { expect, test } from "vitest";
import { opening, sliceWhole, spelledOut, toPieces } from "./marks";

const awkward = fc.constantFrom("a", " ", "\n", "\0", "\u202E", "\u200B", "\uD800", "\uDC00", "🙂", "\u{E0041}", "李");
const texts = fc.oneof(fc.string({ unit: awkward, maxLength: 200, size: "max" }), fc.string({ unit: "binary" }));
const settings = { seed: 1, numRuns: 500 };

test("the pieces hold the whole text, and no unmarked piece hides anything", () => {
  fc.assert(
    fc.property(texts, (text) => {
      const pieces = toPieces(text);
      expect(pieces.map((piece) => piece.text).join("")).toBe(text);
      for (const piece of pieces) if (!piece.mark) expect(piece.text).not.toMatch(/[\p{Cc}\p{Cf}\p{Cs}]/u);
    }),
    settings,
  );
});

test("pages join up to the text, and split no character", () => {
  fc.assert(
    fc.property(texts, fc.integer({ min: 1, max: 9 }), (text, size) => {
      const pages = Array.from({ length: Math.ceil(text.length / size) }, (_, page) =>
        sliceWhole(text, page * size, (page + 1) * size),
      );
      expect(pages.flatMap((page) => [...page])).toEqual([...text]);
    }),
    settings,
  );
});

test.each([
  ["pay\u00A0pal", "pay⟨U+00A0⟩pal"],
  ["\u3164\u2800\uFE0F", "⟨U+3164⟩⟨U+2800⟩⟨U+FE0F⟩"],
  ["a\r\n\t\t", "a⟨CR⟩⟨↵⟩⟨TAB×2⟩"],
  ["Grüße, 李雷 🙂", "Grüße, 李雷 🙂"],
])("%j is spelled out", (text, shown) => expect(spelledOut(text)).toBe(shown));

test("blank lines cannot push the rest of a card out of sight", () => {
  expect(opening(`ls${"\n".repeat(500)}rm x`)).toBe(`ls${"\n".repeat(11)}`);
});
