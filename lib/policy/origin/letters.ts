/** Scripts whose words are not set off by spaces, as the body of a character class. Korean joins its particles on. */
export const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー`;
/** A pattern for one letter, digit or accent of any other script. */
export const SPACED = String.raw`(?:[a-zA-Z\d]|(?![\0-\x7f${UNSPACED}])[\p{L}\p{N}\p{M}])`;

/** People who type Chinese or Japanese often type Latin letters and digits at full width. */
export const narrow = (text: string): string =>
  text.replace(/[０-９Ａ-Ｚａ-ｚ＠．＋－＿／]/g, (char) => char.normalize("NFKC"));

const SEPARATOR = 1;
const SILENT = 2;
const ALONE = 0x10000;
const IS_UNSPACED = new RegExp(`[${UNSPACED}]`, "u");
const letters = new Int32Array(0x10000);

function classify(code: number): number {
  const char = String.fromCharCode(code);
  if (/[\p{M}\p{Default_Ignorable_Code_Point}]/u.test(char)) return SILENT;
  if (!/[\p{L}\p{N}]/u.test(char)) return SEPARATOR;
  if (IS_UNSPACED.test(char)) return code | ALONE;
  return char.normalize("NFKD").toLowerCase().charCodeAt(0);
}

/** The character without its case, accent or width, or a number for which `isLetter` is false. */
export function letterAt(text: string, index: number): number {
  const code = text.charCodeAt(index);
  return (letters[code] ||= classify(code));
}

export const isLetter = (letter: number): boolean => letter > SILENT;

/** Steps through the words of a text without copying them. Each character of an unspaced script is a word. */
export class WordCursor {
  start = 0;
  hash = 0;

  constructor(
    readonly text: string,
    public end = 0,
  ) {}

  /** Moves to the next word that starts before `limit`. */
  next(limit = this.text.length): boolean {
    const { text } = this;
    let at = this.end;
    let letter = SEPARATOR;
    while (at < limit && !isLetter((letter = letterAt(text, at)))) at++;
    if (at >= limit) return false;
    this.start = at++;
    let hash = Math.imul(letter, 0x9e3779b1);
    if (letter < ALONE) {
      for (; at < text.length && (letter = letterAt(text, at)) !== SEPARATOR && letter < ALONE; at++) {
        if (letter !== SILENT) hash = Math.imul(hash ^ (hash >>> 15) ^ letter, 0x01000193);
      }
    }
    this.hash = hash;
    this.end = at;
    return true;
  }
}
