import fc from "fast-check";
import { expect, test } from "vitest";
import type { TraceSpan } from "@/lib/contracts/traces";
import { inTreeOrder, timeScale, totalSpent, withoutFolded } from "./waterfall";

const span = (spanId: string, parentSpanId: string | null, rest: Partial<TraceSpan> = {}): TraceSpan => ({
  spanId,
  parentSpanId,
  kind: "span",
  name: spanId,
  agent: null,
  startMs: 0,
  endMs: 0,
  ...rest,
});

test("an hour's wait for a person takes less room than a two-second run", () => {
  const share = timeScale(
    inTreeOrder([
      span("a", null, { kind: "call", endMs: 2000 }),
      span("b", null, { kind: "call", startMs: 2000, endMs: 3_603_000 }),
      span("b.hold", "b", { kind: "hold", startMs: 2000, endMs: 3_602_000 }),
    ]),
  );
  expect([0, 2000, 3_602_000, 3_603_000].map(share)).toEqual([0, 0.5, 0.75, 1]);
});

test("every span is placed once and folds with its parent, even with cycles and missing parents", () => {
  const property = fc.property(fc.array(fc.nat(14), { maxLength: 12 }), (parents) => {
    const steps = inTreeOrder(parents.map((parent, index) => span(`${index}`, `${parent}`)));
    expect(steps.map((step) => Number(step.span.spanId)).sort((a, b) => a - b)).toEqual(
      parents.map((_, index) => index),
    );
    steps.forEach(({ span, depth, below }, at) => {
      if (depth > 0)
        expect(steps.slice(0, at).findLast((step) => step.depth < depth)?.span.spanId).toBe(span.parentSpanId);
      expect([...steps.slice(at + 1), { depth: 0 }].findIndex((step) => step.depth <= depth)).toBe(below);
      expect(withoutFolded(steps, new Set([span.spanId]))).toHaveLength(steps.length - below);
    });
  });
  fc.assert(property, { seed: 3 });
});

test("a chain deeper than the stack is laid out", () => {
  const chain = Array.from({ length: 30_000 }, (_, index) => span(`${index}`, `${index - 1}`));
  expect(inTreeOrder(chain)[0]?.below).toBe(29_999);
});

test("tokens that two rows report count once", () => {
  const spans = [
    span("agent", null, { tokens: 30 }),
    span("a", "agent", { tokens: 10, cost: 1 }),
    span("b", "agent", { tokens: 20 }),
  ];
  expect(totalSpent(inTreeOrder(spans))).toEqual({ tokens: 30, cost: 1 });
  const own = [span("turn", null, { kind: "turn", tokens: 30 }), span("call", null, { kind: "call", tokens: 5 })];
  expect(totalSpent(inTreeOrder([...spans, ...own]))).toEqual({ tokens: 35, cost: 1 });
});
