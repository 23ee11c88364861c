import type { Charge } from "../types";

/** The policy's totals, in memory. Charges must come in the order of their times. */
export class Totals {
  private readonly sums = new Map<string, { atMs: number; sum: bigint }[]>();

  charge(charges: readonly Charge[], atMs: number): void {
    for (const { key, amount } of charges) {
      const sums = this.sums.get(key) ?? [];
      sums.push({ atMs, sum: (sums.at(-1)?.sum ?? 0n) + amount });
      this.sums.set(key, sums);
    }
  }

  total(key: string, sinceMs: number): bigint {
    const sums = this.sums.get(key) ?? [];
    let [low, high] = [0, sums.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((sums[middle]?.atMs ?? 0) <= sinceMs) low = middle + 1;
      else high = middle;
    }
    return (sums.at(-1)?.sum ?? 0n) - (sums[low - 1]?.sum ?? 0n);
  }
}
