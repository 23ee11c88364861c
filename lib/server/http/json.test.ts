import fc from "fast-check";
import { expect, test } from "vitest";
import { readExactJson, readLosslessJson } from "./json";

const seeded = { seed: 1, numRuns: 500 };

test("whatever JSON.stringify writes is read as JSON.parse reads it", () => {
  const value = fc.jsonValue({ stringUnit: fc.constantFrom(...'"\\:{}[]1e-a') });
  fc.assert(
    fc.property(value, fc.constantFrom(0, 2), (given, indent) => {
      const text = JSON.stringify(given, null, indent);
      expect([readExactJson(text), readLosslessJson(text)]).toEqual([JSON.parse(text), JSON.parse(text)]);
    }),
    seeded,
  );
});

test("a whole number is either refused or comes back with its own digits", () => {
  fc.assert(
    fc.property(fc.bigInt({ min: -(10n ** 20n), max: 10n ** 20n }), (number) => {
      const text = String(number);
      expect(String(readLosslessJson(text))).toBe(text);
      if (String(Number(text)) !== text) expect(() => readExactJson(text)).toThrow("exactly");
    }),
    seeded,
  );
});

test.each(["100.000000000000000000", "1E2", "0.0001e6", "1000e-1"])("%s is another spelling of 100", (text) => {
  expect(readExactJson(text)).toBe(100);
});

test("a repeated key is named, at any depth", () => {
  expect(() => readExactJson('{"a":{"b":1},"b":[{"c":":","d":1,"c":2}]}')).toThrow('"c" twice');
});
