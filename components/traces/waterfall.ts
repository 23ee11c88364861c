import type { CallView } from "@/lib/contracts/calls";

type Timed = Pick<CallView, "createdAt" | "finishedAt" | "quorum"> & { reviews: { at: string }[] };

/** Shares of the whole width. The call waits for a person from `asked` to `answered`, and runs until `finished`. */
export interface Bar {
  asked: number;
  answered: number;
  finished: number;
}

export function timesOf(call: Timed): Bar {
  const asked = Date.parse(call.createdAt);
  const review = call.quorum > 0 ? call.reviews.at(-1) : undefined;
  const answered = Math.max(asked, review ? Date.parse(review.at) : asked);
  return { asked, answered, finished: Math.max(answered, call.finishedAt ? Date.parse(call.finishedAt) : answered) };
}

/** Lays calls on one time line. A stretch in which no tool runs is shortened, or one long wait would flatten the rest. */
export function waterfall(calls: Timed[]): Bar[] {
  const times = calls.map(timesOf);
  const changes = new Map<number, number>();
  const change = (at: number, by: number): unknown => changes.set(at, (changes.get(at) ?? 0) + by);
  for (const { asked, answered, finished } of times) {
    change(asked, 0);
    change(answered, 1);
    change(finished, -1);
  }
  const longestIdleMs = Math.max(50, ...times.map(({ answered, finished }) => (finished - answered) / 2));

  const places = new Map<number, number>();
  let [width, running, previous] = [0, 0, Infinity];
  for (const [at, by] of [...changes].sort(([a], [b]) => a - b)) {
    const passedMs = Math.max(0, at - previous);
    width += running > 0 ? passedMs : Math.min(passedMs, longestIdleMs);
    places.set(at, width);
    [running, previous] = [running + by, at];
  }
  const share = (at: number): number => (places.get(at) as number) / (width || 1);
  return times.map(({ asked, answered, finished }) => ({
    asked: share(asked),
    answered: share(answered),
    finished: share(finished),
  }));
}
