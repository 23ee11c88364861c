import { setImmediate } from "node:timers/promises";
import { type Bloom, EMPTY_HASH, extendHash, secondHash } from "./bloom";

/** Runs of characters, not words, so that scripts without spaces and parts of ids are found alike. */
const SHORT = 3;
const LONG = [8, 5] as const;
const CHARS_PER_PAUSE = 65_536;
const PROBES_PER_TERM = 12;

/** Evens out case, width, accents, Arabic and Hebrew vowel marks, and white space. Other marks change a word, and stay. */
export function foldText(text: string): string {
  const even = /^[\0-\x7f]*$/.test(text)
    ? text.toLowerCase()
    : text
        .normalize("NFKD")
        .toLowerCase()
        .replace(/[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0640\p{Default_Ignorable_Code_Point}]/gu, (mark) =>
          mark === "\u05be" ? mark : "",
        )
        .replace(/[ßςı’]/g, (letter) => ({ ß: "ss", ς: "σ", ı: "i" })[letter] ?? "'")
        .normalize("NFC");
  return even.replace(/\s{2,}|[^\S ]/g, " ");
}

/** Words, and phrases in quotes. */
export function termsOf(query: string): string[] {
  const terms = [...query.matchAll(/["“”]([^"“”]+)["“”]|\S+/g)].map(([word, phrase]) =>
    foldText(phrase ?? word).trim(),
  );
  return [...new Set(terms)].filter((term) => term !== "");
}

function addRange(bloom: Bloom, text: string, from: number, to: number): void {
  for (let start = from; start < to; start++) {
    const longest = Math.min(LONG[0], text.length - start);
    for (let length = 1, hash = EMPTY_HASH; length <= longest; length++) {
      hash = extendHash(hash, text.charCodeAt(start + length - 1));
      if (length <= SHORT) bloom.add(secondHash(hash));
      if (length <= SHORT || length === LONG[0] || length === LONG[1]) bloom.add(hash);
    }
  }
}

export async function addGrams(bloom: Bloom, text: string): Promise<void> {
  for (let from = 0; from < text.length; from += CHARS_PER_PAUSE) {
    if (from > 0) await setImmediate();
    addRange(bloom, text, from, Math.min(from + CHARS_PER_PAUSE, text.length));
  }
}

export function hashOf(text: string): number {
  let hash = EMPTY_HASH;
  for (let at = 0; at < text.length; at++) hash = extendHash(hash, text.charCodeAt(at));
  return hash;
}

/** Hashes that a filter holds if its text has the term. The end of a term comes first, as ids differ most there. */
export function probesOf(term: string): number[] {
  const hashes = [...LONG, Math.min(SHORT, term.length)].flatMap((length) => {
    const last = term.length - length;
    const count = Math.min(last + 1, PROBES_PER_TERM / 2);
    const starts = Array.from(
      { length: count },
      (_, index) => last - Math.round((last * index) / Math.max(count - 1, 1)),
    );
    const grams = starts.map((start) => hashOf(term.slice(start, start + length)));
    return length <= SHORT ? [...grams, ...grams.map(secondHash)] : grams;
  });
  return [...new Set(hashes)].slice(0, PROBES_PER_TERM);
}
