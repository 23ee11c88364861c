import { randomInt } from "node:crypto";

const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, "0");

function timePart(timeMs: number): string {
  const time = hex(timeMs, 12);
  return `${time.slice(0, 8)}-${time.slice(8)}`;
}

/**
 * Ids for one transaction: version 7 UUIDs made of its time, its place in the chain and a counter. They sort in the
 * order of the chain, so one index serves look-ups, paging, time ranges and "everything since".
 */
export function idMaker(timeMs: number, chainLength: number): () => string {
  const place = hex(chainLength, 10);
  const prefix = `${timePart(timeMs)}-7${place.slice(0, 3)}-8${place.slice(3, 6)}-${place.slice(6)}`;
  const suffix = hex(randomInt(0x1000), 3);
  let count = 0;
  return () => prefix + hex(count++, 5) + suffix;
}

/** Sorts before every id of that time or later. */
export const firstIdAt = (timeMs: number): string => `${timePart(Math.max(timeMs, 0))}-0000-0000-000000000000`;

/** The length of the chain before the transaction that made the id, so the next entry starts its batch. */
export const placeOfId = (id: string): number => parseInt(id.slice(15, 18) + id.slice(20, 23) + id.slice(24, 28), 16);

export const timeOfId = (id: string): number => parseInt(id.slice(0, 8) + id.slice(9, 13), 16);
