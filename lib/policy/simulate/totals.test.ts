import fc from "fast-check";
import { test } from "vitest";
import { Totals } from "./totals";

test("a total is the sum of its key's charges after the given time", () => {
  const charges = fc.array(fc.record({ key: fc.constantFrom("a", "b"), amount: fc.bigInt(0n, 99n), atMs: fc.nat(20) }));
  const agrees = (unordered, sinceMs) => {
    const totals = new Totals();
    for (const charge of unordered.toSorted((a, b) => a.atMs - b.atMs)) totals.charge([charge], charge.atMs);
    const counted = unordered.filter(({ key, atMs }) => key === "a" && atMs > sinceMs);
    return totals.total("a", sinceMs) === counted.reduce((sum, { amount }) => sum + amount, 0n);
  };
  fc.assert(fc.property(charges, fc.oneof(fc.nat(20), fc.constant(-Infinity)), agrees), { seed: 1 });
});
