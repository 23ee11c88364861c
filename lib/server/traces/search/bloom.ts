/** Above this share of set bits, too many absent things would pass. */
const MAX_DENSITY = 0.36;

function mix(hash: number): number {
  const once = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

/** A shift uses only the low five bits of its count. */
function maskOf(mixed: number): number {
  const bits = mix(mixed + 1);
  return (1 << bits) | (1 << (bits >>> 5)) | (1 << (bits >>> 10)) | (1 << (bits >>> 15));
}

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const fours = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((fours + (fours >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export const EMPTY_HASH = 0x811c9dc5 | 0;
export const extendHash = (hash: number, unit: number): number =>
  Math.imul(hash ^ (hash >>> 15) ^ unit, 0x01000193) + 1;

/** A thing that is looked for alone goes in under two hashes, since one lets a few blocks in a hundred pass. */
export const secondHash = (hash: number): number => ~Math.imul(hash, 0x9e3779b1);

/** A Bloom filter that keeps each member's bits in one word, so that the database need fetch only that word. */
export class Bloom {
  private readonly words: Int32Array;

  /** `maxWords` is a power of two. Filled beyond its size, a filter passes more but never misses. */
  constructor(maxWords: number) {
    this.words = new Int32Array(maxWords);
  }

  add(hash: number): void {
    const mixed = mix(hash);
    (this.words[mixed & (this.words.length - 1)] as number) |= maskOf(mixed);
  }

  /** Folded in half for as long as it stays sparse. */
  toBytes(): Buffer {
    let { words } = this;
    while (words.length > 1) {
      const half = words.slice(words.length / 2);
      let bits = 0;
      for (let at = 0; at < half.length; at++) bits += countBits(((half[at] as number) |= words[at] as number));
      if (bits > half.length * 32 * MAX_DENSITY) break;
      words = half;
    }
    const bytes = Buffer.alloc(words.length * 4);
    words.forEach((word, at) => bytes.writeInt32BE(word, at * 4));
    return bytes;
  }
}

/** SQL that is true if the filter in `column` may hold the hash. */
export function mayHold(column: string, hash: number): string {
  const mixed = mix(hash);
  const word = `substring(${column} FROM (${mixed & 0x7fffffff} & (length(${column}) / 4 - 1)) * 4 + 1 FOR 4)`;
  const mask = `X'${(maskOf(mixed) >>> 0).toString(16).padStart(8, "0")}'`;
  return `(('x' || encode(${word}, 'hex'))::bit(32) & ${mask}) = ${mask}`;
}
