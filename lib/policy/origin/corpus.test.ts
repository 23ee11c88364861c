import fc from "fast-check";
import { expect, test } from "vitest";
import { Corpus, numberNeedle, wordsNeedle } from "./corpus";

const plenty = () => ({ left: Infinity });
const wordsOf = (seed, count) =>
  Array.from({ length: count }, (_, n) => `w${(Math.imul(seed + n, n + 77) >>> 0) % 3000}`);

test("finds the same first match as a plain search, wherever blocks and texts end", () => {
  const agrees = (sizes, pick, length) => {
    const texts = sizes.map((size, n) => wordsOf(n * 9973 + size, size));
    const corpus = new Corpus();
    const chosen = texts[pick % texts.length];
    const phrase = chosen
      .slice(pick % chosen.length)
      .slice(0, length)
      .join(" ");
    texts.forEach((words, n) => {
      corpus.add(words.join(" "), n);
      corpus.find(wordsNeedle("index it now"), plenty());
    });
    const source = texts.findIndex((words) => ` ${words.join(" ")} `.includes(` ${phrase} `));
    const start = ` ${texts[source].join(" ")} `.indexOf(` ${phrase} `);
    expect(corpus.find(wordsNeedle(phrase), plenty())).toMatchObject({ source, start, end: start + phrase.length });
  };
  const sizes = fc.array(fc.integer({ min: 1, max: 5000 }), { minLength: 1, maxLength: 8 });
  fc.assert(fc.property(sizes, fc.nat(), fc.integer({ min: 1, max: 60 }), agrees), { seed: 5, numRuns: 60 });
});

test("finds a number in any grouping at any place", () => {
  const finds = (before, digits, size) => {
    const corpus = new Corpus();
    const filler = `${wordsOf(1, before).join(" ")} at `;
    corpus.add(filler + digits.replace(new RegExp(`.{${size}}(?=.)`, "g"), "$& ") + " end ".repeat(1000), null);
    return corpus.find(numberNeedle(digits), plenty())?.start === filler.length;
  };
  const digits = fc.stringMatching(/^\d{7,30}$/);
  fc.assert(fc.property(fc.nat(900), digits, fc.integer({ min: 1, max: 5 }), finds), { seed: 5, numRuns: 200 });
});

test("reads little of a large corpus, and stops when its effort is spent", () => {
  const corpus = new Corpus();
  corpus.add(wordsOf(1, 200_000).join(" "), null);
  const effort = { left: 20_000 };
  expect(corpus.find(wordsNeedle("absent"), effort)).toBeUndefined();
  expect(effort.left).toBeGreaterThan(0);
  expect(corpus.find(wordsNeedle(wordsOf(1, 1)[0]), effort, () => false)).toBeUndefined();
  expect(effort.left).toBeLessThan(0);
  expect(effort.left).toBeGreaterThan(-10_000);
});
