import { expect, test } from "vitest";
import { waterfall } from "./waterfall";

const at = (seconds: number) => new Date(seconds * 1000).toISOString();

test("an hour's wait for a person takes less room than a two-second run", () => {
  const bars = waterfall([
    { createdAt: at(0), finishedAt: at(2), quorum: 0, reviews: [] },
    { createdAt: at(2), finishedAt: at(3603), quorum: 1, reviews: [{ at: at(3602) }] },
  ]);
  expect(bars).toEqual([
    { asked: 0, answered: 0, finished: 0.5 },
    { asked: 0.5, answered: 0.75, finished: 1 },
  ]);
});

test("a lone denied call has a place", () => {
  expect(waterfall([{ createdAt: at(5), quorum: 0, reviews: [] }])).toEqual([{ asked: 0, answered: 0, finished: 0 }]);
});
