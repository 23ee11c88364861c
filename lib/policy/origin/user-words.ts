import type { Effort } from "./corpus";
import { narrow, SPACED, UNSPACED } from "./letters";
import { mentionsIn } from "./links";
import { FILE_ENDING, fold, readValues, type Value } from "./values";

const ACCOUNT = String.raw`[a-z]{2}\d{2}(?: [a-z\d]{4}(?= [a-z]{0,4}\d| [a-z]{4} [a-z]{0,3}\d)){1,7} (?=[a-z]{0,3}\d)[a-z\d]{1,4}`;
const GROUPED = String.raw`(?:\+\d{1,3}[ .-]?)?(?:\(\+?\d{1,5}\)[ -]?)?(?:\d{1,6} ){0,8}\d{1,30}(?:[.-]\d{1,12}){0,8}`;
/** What ties letters into one name, as in `old-report.txt`, `/srv/app`, `10:30` and `1,200`. */
const JOINER = String.raw`(?:(?!\.{2,8}[^./\\]|\*\*)[@_/\\+=~'&%#*.:-]{1,8}|(?<=\d),(?=\d{3}(?!\d)))`;
const ENDS = `(?!${JOINER}?${SPACED})`;
const TOKEN = String.raw`(?:[./\\~_$-]{1,8}(?<!\.\.))?${SPACED}{1,4096}(?:${JOINER}${SPACED}{1,4096}){0,256}(?:[/\\]\*{0,2})?`;
const UNIT = new RegExp(
  `(?<number>(?:${ACCOUNT}|(?=(?:[ ().+-]{0,2}\\d){7})${GROUPED})${ENDS})|(?<run>[${UNSPACED}]{1,200})|${TOKEN}`,
  "giu",
);
/** Numbers side by side that no account or phone number is grouped like: a list of ids, or an amount and an account. */
const SEVERAL_NUMBERS = /^(?:\d{6}(?: \d{6})+|\d{1,6} \d{10,})$/;
const HAS_UNSPACED = new RegExp(`[${UNSPACED}]`, "u");
const segmenter = new Intl.Segmenter("zh", { granularity: "word" });

/** A file without the line that it was named with, as in `src/a.ts:12`, and with or without `./`. */
function fileReadings(token: string): string[] {
  const file = token.replace(/(?::\d+(?:[:-]\d+)?|#L\d+(?:-L\d+)?)$/, "").replace(/^\.\/(?=[\w.])/, "");
  const isFile = /\.[a-z]\w{0,9}$/i.test(file) || (file.includes("/") && !/[:#]/.test(token));
  // The file ./example.com is not the site, and wiki.corp:8080 is a port.
  const isPlain = isFile && readValues(file)[0]?.kind === "text";
  return isPlain ? [file, ...(/^(?:[/~\\]|\.\.|\w+:)/.test(file) ? [] : [`./${file}`])] : [];
}

/** Hebrew and Arabic join a preposition to the front of a name, and Hungarian a case to its end. */
function withoutAffix(token: string): string {
  const bare = token.replace(/^[\p{sc=Hebrew}\p{sc=Arabic}]{1,3}[-ـ]?(?=[a-z\d])/iu, "");
  return bare.includes("@") ? bare.replace(/(\.[a-z]{2,24})--?\p{L}{1,20}$/iu, "$1") : bare;
}

/** The other ways in which a token names a value. */
function readings(token: string): string[] {
  const labelled = /^\p{L}+(?:[:=#]|(?<=^no)\.)((?=[\w-]*\d)[\w-]+)$/iu.exec(token)?.[1];
  const issue = /^([\w-]+\/[\w.-]+)#(\d+)$/.exec(token)?.slice(1) ?? [];
  // A name on a private network, such as wiki.corp or localhost:3000, has no ending that marks it as a link.
  const isHost = /^[a-z][\w-]*(?:\.[a-z]|:\d)/i.test(token) && !FILE_ENDING.test(token) && !token.includes("@");
  const stripped = token.replace(/'s$|(?<=[^/])\/$|^\$(?=\d)|^(?:to|b?cc|from|e?mail|recipient)=/i, "");
  // Chat services hand a link over as HTML would hold it.
  const others = [stripped, labelled ?? token, withoutAffix(token), token.replaceAll("&amp;", "&"), ...issue];
  return [token, ...others, ...fileReadings(token), isHost ? `https://${token}` : token];
}

/** What the user said, cut into whole values, so that no part of one vouches for another. */
export class UserWords {
  bytes = 0;
  private readonly unread: string[] = [];
  private readonly keys = new Set<string>();
  /** `inside` marks the places that lie within a value, where a phrase may neither start nor end. */
  private readonly texts: { folded: string; inside: Uint8Array }[] = [];

  add(text: string): void {
    this.unread.push(text);
    this.bytes += 200 + text.length * 12;
  }

  vouchFor({ kind, plain, key, text }: Value, effort: Effort): boolean {
    for (const said of this.unread.splice(0)) this.read(said);
    if (this.keys.has(key)) return true;
    if (kind === "address") return HAS_UNSPACED.test(plain) && this.hasPhrase(text, effort, /[\p{L}\p{N}]/u);
    if (kind !== "text") return false;
    // "the general channel" names #general, but @general does not.
    if (/^[#@]/.test(plain) && this.keys.has(`text ${plain.slice(1)}`)) {
      return !this.hasPhrase((plain[0] === "#" ? "@" : "#") + plain.slice(1), effort) || this.hasPhrase(plain, effort);
    }
    const isOneToken = /^[\w./~-]*[a-z\d]$/i.test(plain);
    if (isOneToken || plain.length < 2 || !/[\p{L}\p{N}]/u.test(plain)) return false;
    // The stars around **report** are emphasis, and name no pattern such as report*.
    return this.hasPhrase(plain, effort, plain.includes("*") ? /\*/ : undefined);
  }

  /** `neighbour` is what may not stand directly before or after it. */
  private hasPhrase(phrase: string, effort: Effort, neighbour?: RegExp): boolean {
    const wanted = fold(phrase);
    return this.texts.some(({ folded, inside }) => {
      effort.left -= 10 + folded.length / 8;
      for (let at = -1; effort.left >= 0 && (at = folded.indexOf(wanted, at + 1)) >= 0; effort.left -= wanted.length) {
        const end = at + wanted.length;
        const isOwner = /^'s\b/.test(folded.slice(end, end + 3));
        if (inside[at] || (inside[end] && !isOwner)) continue;
        if (!neighbour?.test((folded[at - 1] ?? "") + (folded[end] ?? ""))) return true;
      }
      return false;
    });
  }

  private read(said: string): void {
    const text = narrow(said)
      .replace(/[\u2010\u2011]/g, "-")
      .replaceAll("’", "'")
      .replaceAll("\u212a", "\ufffd")
      .normalize("NFC");
    let folded = "";
    const wholes: number[] = [];
    const append = (part: string, isWhole: boolean): void => {
      const from = folded.length;
      folded += /^[!-~]* ?$/.test(part) ? part.toLowerCase() : fold(part);
      if (isWhole) wholes.push(from + 1, folded.length);
    };
    const noted = new Set<string>();
    const note = (token: string): void => {
      if (noted.has(token)) return;
      noted.add(token);
      for (const { key } of [...new Set(readings(token))].flatMap(readValues)) this.keys.add(key);
    };
    const readProse = (spaced: string): void => {
      // A line break ends a number, and other white space does not.
      const prose = spaced.replace(/[^\S\n]+/g, " ");
      let from = 0;
      for (const { 0: unit, index, groups } of prose.matchAll(UNIT)) {
        append(prose.slice(from, index), false);
        from = index + unit.length;
        if (groups?.run && unit.length > 1) for (const { segment } of segmenter.segment(unit)) append(segment, true);
        else append(unit, true);
        note(unit);
        if (groups?.number && SEVERAL_NUMBERS.test(unit)) unit.split(" ").forEach(note);
      }
      append(prose.slice(from), false);
    };

    let from = 0;
    for (const { text: mention, start } of mentionsIn(text)) {
      // It is the end of a longer name, as in /var/www/example.com.
      if (/[/\\]/.test(text[start - 1] ?? "")) continue;
      readProse(text.slice(from, start));
      append(mention, true);
      note(mention);
      from = start + mention.length;
    }
    readProse(text.slice(from));

    const inside = new Uint8Array(folded.length + 1);
    for (let at = 0; at < wholes.length; at += 2) inside.fill(1, wholes[at], wholes[at + 1]);
    this.texts.push({ folded, inside });
  }
}
