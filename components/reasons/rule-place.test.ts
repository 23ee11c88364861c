import { expect, test } from "vitest";
import { placeOfRule } from "./rule-place";

const POLICY = `tools:
  fs: { tier: low }
  fs.write: { tier: high }
rules:
  - { name: no.weekends, when: "true", then: deny }
`;

test.each([
  ["tools.fs.write.tier", "tier: high"],
  ["tools.fs.maxAttempts", "fs: { tier"],
  ["no.weekends", "no.weekend"],
  ["removed", undefined],
])("%s is found where it stands, or at what would hold it", (rule, text) => {
  const place = placeOfRule(POLICY, rule);
  expect(place && POLICY.slice(place.from, place.from + 10)).toBe(text);
});
