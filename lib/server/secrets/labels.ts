import { type Claim, claimOf, NAME_HINTS } from "./names";
import { cookieSpans, isHost, isMixed, isSecret, looksRandom, type Span, spansWithin } from "./values";

/** What ties a name to its value: an assignment, the end of an XML tag, a few words of prose, or a space. */
const TIE = String.raw`(?<assigned>(?:\\{0,3}["'])?\]?(?:[ \t]{1,20}(?:=>|:?=(?!=))[ \t]{0,20}|=(?![= ])|[ \t]{0,3}[:：][ \t]{0,20}))|(?<tag>>)|(?<prose> (?:is|to|was|as):? |[是为])|(?<space> {1,3})`;
const labelPattern = (hints: string): RegExp => new RegExp(String.raw`(?:${hints})[\w-]{0,30}?(?:${TIE})`, "gi");
const LABEL = labelPattern(NAME_HINTS);

const VALUE =
  /(?<scheme>(?:bearer|basic|token|bot|apikey) +)?(?<bare>[^\s"'`\\,，。“‘;&|<>]{1,16000}(?:[;&|<>]{1,3}[^\s"'`\\,，。“‘;&|<>]{1,60}){0,2})|(?<open>\\{0,3}["'`“‘])/iy;
const LONG_VALUE = 200;
const NAMES_WITHIN_VALUE = 8;
const CLOSES: Record<string, string> = { "“": "”", "‘": "’" };

/** Idioms that give a secret with no name, or with one of a single letter. The secret comes last. */
const IDIOM = new RegExp(
  [
    String.raw`\bbearer +(?<bearer>[\w.~+/-]{8,}=*)`,
    String.raw` (?:-u|--user|--proxy-user)[ =]?["']?[\w.@-]{0,100}:(?=[^\s/"'])(?!\d+\s)`,
    String.raw`\b(?:mysql|mariadb)\w{0,5}(?: [^\s;|&]{1,80}){0,12}? -p(?=\S)`,
    String.raw`\b(?:sshpass|docker login|redis-cli)(?: [^\s;|&]{1,80}){0,8}? -[pa] ?`,
    String.raw`\bidentified (?:with \w{1,40} )?by (?=')`,
  ].join("|"),
  "gi",
);

export const LABEL_HINTS = `${NAME_HINTS}|bearer| -u| --(?:proxy-)?user|mysql|mariadb|docker login|redis-cli|identified `;

/** Their --password takes no value, so the word after it is a database's name. */
const PROMPTS = /\b(?:psql|pg_\w+|(?:drop|create)(?:db|user)|mysql\w*)\b[^\n;|&]*$/;
const VARIABLE = /\$\{?(\w{1,80})/g;
const RUNS = /(?:^|[;&|\n(`{]|\b(?:eval|exec|sudo|source|xargs|env|nohup|then|do)|sh +-\w*c|<<<)[ \t]*["']?$/;

const looksLikePassword = (word: string): boolean => word.length > 3 && /[\d!@#%^*]/.test(word);
const looksLikeKey = (word: string): boolean =>
  /^[\w+=!@#%^*-]+$/.test(word)
    ? looksRandom(word) && (isMixed(word) || word.length >= 20)
    : /^[A-Za-z\d+/]{30,}$/.test(word) && isMixed(word);

/** Finds the secrets in one text that a name or an idiom gives away. */
class Labels {
  /** The end of the last long value, and how many names within it have been followed. */
  private long = { end: 0, names: 0 };
  private uses?: Map<string, "run" | "read">;

  constructor(
    private readonly text: string,
    private readonly spans: Span[],
  ) {}

  addIdioms(): void {
    for (const { 0: idiom, index, groups } of this.text.matchAll(IDIOM)) {
      const end = index + idiom.length;
      const token = groups?.bearer?.replace(/\.$/, "");
      if (token === undefined) this.addValue(end, "certain", "", () => true);
      else if (isSecret(token, "likely") && !isHost(token)) {
        const start = end - (groups?.bearer as string).length;
        this.spans.push([start, start + token.length]);
      }
    }
  }

  addNamed(pattern: RegExp, marked?: ReadonlySet<string>): void {
    const { text } = this;
    let covered = 0;
    for (const { 0: label, index, groups = {} } of text.matchAll(pattern)) {
      if (index < covered) continue;
      const { assigned, tag, prose, space } = groups;
      const from = index + label.length;
      const nameEnd = from - ((assigned ?? tag ?? prose ?? space) as string).length;
      let nameStart = index;
      while (index - nameStart < 60 && /[\w-]/.test(text[nameStart - 1] ?? "")) nameStart--;
      const name = text.slice(nameStart, nameEnd);
      const before = text.slice(Math.max(0, nameStart - 200), nameStart);
      const spaced = /(?:api|access|secret|private) $/i.exec(before.slice(-8))?.[0] ?? "";
      const isMarked = marked?.has(name.toLowerCase());
      const claim = isMarked ? "certain" : claimOf(spaced + name, /[?&]/.test(before.slice(-1)));
      if (
        !claim ||
        (tag && !before.endsWith("<")) ||
        /^secret:[\da-f]{6}-[\da-f]{14}\]/.test(text.substr(nameStart, 29))
      )
        continue;

      const count = this.spans.length;
      if (claim === "cookies") this.spans.push(...cookieSpans(text, from + Number(/["']/.test(text[from] ?? ""))));
      else if (assigned ?? tag)
        this.addValue(from, claim, name, (value, end) => this.isLiteral(name, label, value, end));
      else if (!name.startsWith("--") || !PROMPTS.test(before)) {
        // "the secret to 'success'" is ordinary English, and `rm password 'old notes'` names a file.
        const isFlag = name.startsWith("--");
        const isSql = name === "PASSWORD" || /with $/i.test(before.slice(-5));
        const isSaid = /^password$/i.test(name) && /\b(?:use|using|with|the|my|and) $/i.test(before.slice(-8));
        const isSure = claim !== "certain" || isFlag || isSql || (prose && (isMarked || /pass|密码/i.test(name)));
        this.addValue(
          from,
          isSure ? claim : "likely",
          name,
          space && !isFlag && !isSaid ? looksLikeKey : looksLikePassword,
        );
      }
      if (this.spans.length > count) covered = (this.spans.at(-1) as Span)[1];
    }
  }

  /** Tells a bare value from the code or the prose that may follow a name. */
  private isLiteral(name: string, label: string, value: string, end: number): boolean {
    const isCode =
      /^!?[A-Za-z_][\w.]*[([]|^!?[A-Za-z_]+(?:\??\.[A-Za-z_]+)+$|^(?:async|await|new|function)$|^[A-Z]+(?:_[A-Z]+)+$|^[[{(]/.test(
        value,
      );
    if ((isCode && !(isMixed(value) && !/[.)\]]/.test(value))) || value.toLowerCase() === name.toLowerCase())
      return false;
    const goesOn = /^[A-Z]?[a-z]+$/.test(value) && /^ +[a-z]/i.test(this.text.substr(end, 4));
    return !(goesOn && !label.endsWith("="));
  }

  /** Whether the text goes on to run the variable, or to use it as an address. */
  private actsThrough(name: string, value: string): boolean {
    if (!this.uses) {
      this.uses = new Map();
      for (const { 1: used = "", index } of this.text.matchAll(VARIABLE)) {
        const isPiped = /^[^\n;|]{0,80}\| *(?:\w*sh|python\d?|node|perl)\b/.test(this.text.substr(index, 100));
        if (isPiped || RUNS.test(this.text.slice(Math.max(0, index - 40), index))) this.uses.set(used, "run");
        else if (!this.uses.has(used)) this.uses.set(used, "read");
      }
    }
    const use = this.uses.get(name);
    return use === "run" || (use === "read" && isHost(value));
  }

  private addValue(from: number, claim: Claim, name: string, fitsBare: (value: string, end: number) => boolean): void {
    // Each name within a long value would read the rest of it again.
    if (from < this.long.end && ++this.long.names > NAMES_WITHIN_VALUE) return;
    VALUE.lastIndex = from;
    const { open, bare, scheme = "" } = VALUE.exec(this.text)?.groups ?? {};
    this.noteLength(from, bare?.length ?? 0);
    const spans = open ? this.quoted(from, open, claim) : bare ? this.bare(from + scheme.length, bare, claim) : [];
    const [first] = spans;
    if (!first) return;
    const value = this.text.slice(...first);
    if ((open || scheme || fitsBare(value, first[1])) && !this.actsThrough(name, value)) this.spans.push(...spans);
  }

  private noteLength(from: number, length: number): void {
    if (length > LONG_VALUE && from >= this.long.end) this.long = { end: from + length, names: 0 };
  }

  private bare(start: number, written: string, claim: Claim): Span[] {
    const [span] = spansWithin(this.text, [start, start + written.length], true);
    if (span?.[0] !== start || /\$[({]|^--[a-z]/.test(this.text.slice(...span))) return [];
    const opens = /[([{]/.test(this.text.slice(...span));
    for (let cut = 0; cut < 4 && (opens ? /[.:]/ : /[.:)\]}]/).test(this.text[span[1] - 1] as string); cut++) span[1]--;
    return span[1] > start && isSecret(this.text.slice(...span), claim) ? [span] : [];
  }

  private quoted(from: number, open: string, claim: Claim): Span[] {
    const rest = this.text.substr(from + open.length, 16_000);
    const close = CLOSES[open] ?? open;
    let length = rest.indexOf(close);
    while (open === '"' && length > 0 && rest[length - 1] === "\\" && rest[length - 2] !== "\\")
      length = rest.indexOf(close, length + 1);
    this.noteLength(from, length);
    // Backticks run what they hold, unless it is plainly no command.
    if (length <= 0 || (open === "`" && !isMixed(rest.slice(0, length)))) return [];
    const scheme = /^(?:bearer|basic|token) +(?=\S+$)/i.exec(rest.slice(0, length))?.[0].length ?? 0;
    const value = rest.slice(scheme, length);
    if (!isSecret(value, claim) || (/\s/.test(value) && !this.opensPhrase(from, open, value))) return [];
    const start = from + open.length;
    return spansWithin(this.text, [start + scheme, start + length], false);
  }

  /** The quote may be a closing one, as in `echo "password=" x ""`, and then the words after it are a command's. */
  private opensPhrase(from: number, open: string, value: string): boolean {
    const { text } = this;
    let quotes = 0;
    for (let at = from - 1; at >= Math.max(0, from - 300) && text[at] !== "\n"; at--) {
      if (
        text[at] === open[0] &&
        text.startsWith(open, at) &&
        !(open === "'" && /^[a-z]'(?:s|t|ll|re|ve|d|m) /.test(text.substr(at - 1, 5)))
      )
        quotes++;
    }
    return quotes % 2 === 0 && open !== "`" && !/^\s|\n/.test(value);
  }
}

const patterns = new WeakMap<ReadonlySet<string>, RegExp>();

function patternFor(marked: ReadonlySet<string>): RegExp {
  const escaped = (): string[] => [...marked].map((name) => name.replace(/\W/g, "\\$&"));
  const pattern = patterns.get(marked) ?? labelPattern([...escaped(), NAME_HINTS].join("|"));
  patterns.set(marked, pattern);
  return pattern;
}

/** `marked` holds further names of secrets, in lower case. */
export function addLabelled(text: string, spans: Span[], marked?: ReadonlySet<string>): void {
  const labels = new Labels(text, spans);
  labels.addIdioms();
  labels.addNamed(marked?.size ? patternFor(marked) : LABEL, marked);
}
