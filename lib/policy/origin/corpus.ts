import { isLetter, letterAt, WordCursor } from "./letters";

/** Ends a field of a text that was flattened from JSON. No match crosses it. */
export const FIELD_END = "\0";

const SLOTS = 1 << 14;
const BLOCKS_PER_SHELF = 32;
/** A block is full when an eighth of its bits are set, which keeps false candidates under one in a thousand. */
const BLOCK_BITS = SLOTS / 8;
const BLOCK_CHARS = 4096;
/** A block also notes this many words of the next, so that a match may start anywhere in it. */
const OVERLAP_WORDS = 36;
const GRAM_DIGITS = 6;
const MAX_NEEDLE_WORDS = 200;

/** What a check may still spend on searching, in characters. Below zero, a search that found nothing proves nothing. */
export interface Effort {
  left: number;
}

export interface Hit<Source> {
  source: Source;
  text: string;
  start: number;
  end: number;
}

/** Words to find in order, whatever their case and punctuation, or a long number to find however it is grouped. */
export interface Needle {
  slots: number[];
  words: number[];
  letters?: number[];
}

/** Gives the filter's slots for each word, each pair of words and each run of digits. */
class Marker {
  private previous: number | undefined;
  private gram = 0;
  private digits = 0;

  constructor(private readonly mark: (slot: number) => void) {}

  word(hash: number): void {
    this.spread(hash, 4);
    if (this.previous !== undefined) this.spread(Math.imul(this.previous, 31) + hash, 3);
    this.previous = hash;
  }

  digitsOf({ text, start, end }: WordCursor): void {
    for (let at = start; at < end; at++) {
      const letter = letterAt(text, at);
      if (letter >= 48 && letter <= 57) {
        this.gram = (this.gram * 10 + letter - 48) % 10 ** GRAM_DIGITS;
        if (++this.digits >= GRAM_DIGITS) this.spread(this.gram, 2);
      } else if (isLetter(letter)) this.digits = 0;
    }
  }

  private spread(hash: number, count: number): void {
    for (let mixed = hash | 0; count > 0; count--) {
      mixed = Math.imul(mixed ^ (mixed >>> 16), 0x85ebca6b) + 0x7f4a7c15;
      this.mark(Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 18);
    }
  }
}

export function wordsNeedle(text: string): Needle {
  const needle: Needle = { slots: [], words: [] };
  const marker = new Marker((slot) => needle.slots.push(slot));
  for (const cursor = new WordCursor(text); needle.words.length < MAX_NEEDLE_WORDS && cursor.next();) {
    if (needle.words.push(cursor.hash) <= OVERLAP_WORDS) marker.word(cursor.hash);
  }
  return needle;
}

/** `number` is letters and digits only. It is also found as the end of a longer one. */
export function numberNeedle(number: string): Needle {
  const cursor = new WordCursor(number);
  if (number.length > OVERLAP_WORDS || !/\d{7}/.test(number) || !cursor.next()) return wordsNeedle(number);
  const slots: number[] = [];
  new Marker((slot) => slots.push(slot)).digitsOf(cursor);
  return { slots, words: [], letters: Array.from(number, (_, at) => letterAt(number, at)) };
}

/** Where the match that starts with the cursor's word ends, or -1. */
function wordsEnd(first: WordCursor, words: number[], effort: Effort): number {
  const cursor = new WordCursor(first.text, first.end);
  let matched = 1;
  while (matched < words.length && cursor.next() && cursor.hash === words[matched]) matched++;
  effort.left -= cursor.end - first.end;
  return matched === words.length ? cursor.end : -1;
}

function lettersEnd(text: string, start: number, letters: number[], effort: Effort): number {
  let [at, matched, gap] = [start, 0, 0];
  for (; matched < letters.length && at < text.length && gap <= 3; at++) {
    const letter = letterAt(text, at);
    if (!isLetter(letter)) gap++;
    else if (letter === letters[matched]) [matched, gap] = [matched + 1, 0];
    else break;
  }
  effort.left -= at - start;
  return matched === letters.length ? at : -1;
}

interface Span {
  entry: number;
  from: number;
  to: number;
}

/**
 * Texts in the order in which they came, searchable without reading them all. Each block of a few kilobytes has a Bloom
 * filter, and the filters of 32 blocks share a shelf, one bit each, so that one read tests them all. Adding is free: the
 * first search after it does the indexing.
 */
export class Corpus<Source> {
  private readonly entries: { text: string; source: Source }[] = [];
  private readonly blocks: Span[][] = [];
  private readonly shelves: Int32Array[] = [];
  private indexed = 0;
  private indexing?: Generator<void>;
  private chars = 0;
  private blockBits = BLOCK_BITS;
  private blockChars = 0;

  /** Counts the index before it is built. */
  get bytes(): number {
    const index = this.chars > BLOCK_CHARS ? Math.max(SLOTS * 4, this.chars * 2) : 0;
    return this.chars * 2 + index + this.entries.length * 150;
  }

  add(text: string, source: Source): void {
    if (text === "") return;
    this.entries.push({ text, source });
    this.chars += text.length;
  }

  /** Indexes a few more blocks, and says whether any are left. */
  indexSome(): boolean {
    if (this.chars <= BLOCK_CHARS) return false;
    for (let blocks = 0; blocks < 8 && this.indexed < this.entries.length; blocks++) {
      this.indexing ??= this.index(this.indexed);
      if (this.indexing.next().done) [this.indexing, this.indexed] = [undefined, this.indexed + 1];
    }
    return this.indexed < this.entries.length;
  }

  /** The first match that `accept` takes. */
  find(needle: Needle, effort: Effort, accept?: (hit: Hit<Source>) => boolean): Hit<Source> | undefined {
    if (needle.slots.length === 0) return undefined;
    for (const span of this.candidates(needle.slots, effort)) {
      if (effort.left < 0) break;
      const hit = this.scan(span, needle, effort, accept);
      if (hit) return hit;
    }
    return undefined;
  }

  private *candidates(slots: number[], effort: Effort): Generator<Span> {
    if (this.chars <= BLOCK_CHARS) {
      yield* this.entries.map(({ text }, entry) => ({ entry, from: 0, to: text.length }));
      return;
    }
    while (this.indexSome());
    effort.left -= this.shelves.length * 4;
    for (let number = 0; number < this.shelves.length && effort.left >= 0; number++) {
      const shelf = this.shelves[number] as Int32Array;
      let mask = -1;
      for (let at = 0; mask !== 0 && at < slots.length; at++) mask &= shelf[slots[at] as number] as number;
      for (; mask !== 0; mask &= mask - 1) {
        yield* this.blocks[number * BLOCKS_PER_SHELF + 31 - Math.clz32(mask & -mask)] as Span[];
      }
    }
  }

  private scan(
    { entry, from, to }: Span,
    { words, letters }: Needle,
    effort: Effort,
    accept?: (hit: Hit<Source>) => boolean,
  ): Hit<Source> | undefined {
    const { text, source } = this.entries[entry] as { text: string; source: Source };
    const take = (start: number, end: number): Hit<Source> | undefined => {
      if (end < 0 || text.slice(start, end).includes(FIELD_END)) return undefined;
      effort.left -= 50;
      const hit = { source, text, start, end };
      return !accept || accept(hit) ? hit : undefined;
    };
    effort.left -= to - from;
    let hit: Hit<Source> | undefined;
    if (letters) {
      for (let at = from; !hit && at < to && effort.left >= 0; at++) {
        if (letterAt(text, at) === letters[0]) hit = take(at, lettersEnd(text, at, letters, effort));
      }
    } else {
      for (const cursor = new WordCursor(text, from); !hit && effort.left >= 0 && cursor.next(to);) {
        if (cursor.hash === words[0]) hit = take(cursor.start, wordsEnd(cursor, words, effort));
      }
    }
    return hit;
  }

  private *index(entry: number): Generator<void> {
    const { text } = this.entries[entry] as { text: string };
    for (const cursor = new WordCursor(text); cursor.next();) {
      if (this.blockBits >= BLOCK_BITS || this.blockChars >= BLOCK_CHARS) {
        if (this.blocks.push([]) % BLOCKS_PER_SHELF === 1) this.shelves.push(new Int32Array(SLOTS));
        this.blockBits = this.blockChars = 0;
      }
      const shelf = this.shelves.at(-1) as Int32Array;
      const bit = 1 << ((this.blocks.length - 1) % BLOCKS_PER_SHELF);
      const marker = new Marker((slot) => {
        if ((shelf[slot] as number) & bit) return;
        shelf[slot] = (shelf[slot] as number) | bit;
        this.blockBits++;
      });
      const from = cursor.start;
      const limit = Math.min(text.length, from + BLOCK_CHARS - this.blockChars);
      do {
        marker.word(cursor.hash);
        marker.digitsOf(cursor);
      } while (this.blockBits < BLOCK_BITS && cursor.next(limit));
      this.blocks.at(-1)?.push({ entry, from, to: cursor.end });
      this.blockChars += cursor.end - from;

      const ahead = new WordCursor(text, cursor.end);
      for (let count = 0; count < OVERLAP_WORDS && ahead.next(); count++) {
        marker.word(ahead.hash);
        marker.digitsOf(ahead);
        // More of the text follows, so this block stopped because it is full.
        this.blockChars = BLOCK_CHARS;
      }
      yield;
    }
  }
}
