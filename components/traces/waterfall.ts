import type { Spent, TraceSpan } from "@/lib/contracts/traces";

const SHORTEST_IDLE_MS = 50;

export interface Step {
  span: TraceSpan;
  depth: number;
  /** How many steps follow that lie below this one. */
  below: number;
}

/** Each span after its parent. One whose parent is missing, or is its own descendant, stands at the top. */
export function inTreeOrder(spans: TraceSpan[]): Step[] {
  const children = new Map<string | null, TraceSpan[]>(spans.map(({ spanId }) => [spanId, []]));
  const tops = spans.filter((span) => !children.get(span.parentSpanId)?.push(span));
  const steps: Step[] = [];
  const placed = new Set<TraceSpan>();
  // No recursion: a chain of spans can be deeper than the stack.
  for (const top of [...tops, ...spans]) {
    const pending = [{ span: top, depth: 0, below: 0 }];
    for (let step = pending.pop(); step; step = pending.pop()) {
      if (placed.size === placed.add(step.span).size) continue;
      steps.push(step);
      for (const span of children.get(step.span.spanId)?.toReversed() ?? [])
        pending.push({ span, depth: step.depth + 1, below: 0 });
    }
  }
  for (let at = steps.length - 1; at >= 0; at--) {
    const step = steps[at] as Step;
    for (let next = steps[at + 1]; next && next.depth > step.depth; next = steps[at + 1 + step.below])
      step.below += 1 + next.below;
  }
  return steps;
}

export function withoutFolded(steps: Step[], folded: ReadonlySet<string>): Step[] {
  let hiddenUpTo = -1;
  return steps.filter(({ span, below }, at) => {
    if (at <= hiddenUpTo) return false;
    if (folded.has(span.spanId)) hiddenUpTo = at + below;
    return true;
  });
}

/** When a model or a tool was at work, as against waiting for a person or for the next step. */
function workOf(
  { span: { kind, startMs, endMs }, below }: Step,
  next: Step | undefined,
): [from: number, to: number] | undefined {
  if (endMs === null || kind === "task" || kind === "hold") return undefined;
  if (below === 0) return [startMs, endMs];
  return kind === "call" && next?.span.kind === "hold" ? [Math.min(next.span.endMs ?? endMs, endMs), endMs] : undefined;
}

/** Gives each start and end its share of the width. Idle stretches are shortened, or one long wait would flatten the rest. */
export function timeScale(steps: Step[]): (ms: number | null) => number {
  const changes = new Map<number, number>();
  const change = (at: number | null, by: number): unknown =>
    at !== null && changes.set(at, (changes.get(at) ?? 0) + by);
  let longestIdleMs = SHORTEST_IDLE_MS;
  steps.forEach((step, at) => {
    change(step.span.startMs, 0);
    change(step.span.endMs, 0);
    const [from = null, to = null] = workOf(step, steps[at + 1]) ?? [];
    change(from, 1);
    change(to, -1);
    longestIdleMs = Math.max(longestIdleMs, ((to ?? 0) - (from ?? 0)) / 2);
  });

  const places = new Map<number | null, number>();
  let [width, working, previous] = [0, 0, Infinity];
  for (const [at, by] of [...changes].sort(([a], [b]) => a - b)) {
    const passedMs = Math.max(0, at - previous);
    width += working > 0 ? passedMs : Math.min(passedMs, longestIdleMs);
    places.set(at, width);
    [working, previous] = [working + by, at];
  }
  // What still goes on needs some room of its own.
  if (steps.some(({ span }) => span.endMs === null)) width += width / 20 || 1;
  return (ms) => (places.get(ms) ?? width) / (width || 1);
}

/** An outer span often repeats the usage of those within it, and a span that of a reported turn. Each counts once. */
export function totalSpent(steps: Step[]): Spent {
  const total = (name: "tokens" | "cost"): number => {
    const hasTurns = steps.some(({ span }) => span.kind === "turn" && span[name]);
    let [sum, nextCounted] = [0, Infinity];
    for (let at = steps.length - 1; at >= 0; at--) {
      const { span, below } = steps[at] as Step;
      if (!span[name] || (span.kind === "span" && (hasTurns || nextCounted <= at + below))) continue;
      sum += span[name];
      nextCounted = at;
    }
    return sum;
  };
  return { tokens: total("tokens"), cost: total("cost") };
}
