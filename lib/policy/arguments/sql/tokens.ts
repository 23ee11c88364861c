/** Cuts MySQL and SQLite text into statements and tokens just where the database would. */

export interface Token {
  /** A `word` may be a keyword; a `name` was quoted or follows a dot. */
  kind: "word" | "name" | "string" | "value" | "symbol";
  /** In lower case, and without its quotes. */
  text: string;
}

export type Lexicon = readonly [kind: Token["kind"] | "space", pattern: RegExp][];

const quoted = (quote: string, backslashes: boolean): string =>
  `(?:${quote}${backslashes ? `(?:[^${quote}\\\\]|\\\\[^])` : `[^${quote}]`}*${quote})+`;
const sticky = (...sources: string[]): RegExp => new RegExp(sources.join("|"), "y");

const NUMBER = /(?:\d+\.\d*|\.\d+)(?:e[+-]?\d+)?|\d+e[+-]?\d+/iy;
// A no-break space parts words on a Latin-1 connection only, so it is no token at all.
const WORD = /[\w\u00a1-\uffff][\w$\u00a1-\uffff]*/y;
// A slash before a star opens a comment that the lexicon did not accept. Only a client gives a meaning to a dot at the
// start of a line.
const SYMBOL = /->>?|<=>|[<>!=]=|<>|<<|>>|\|\||&&|:=|[-+*%&|^~!<>=(),;]|\/(?!\*)|(?<!^|\n)\./y;

/** Whether a backslash escapes a quote depends on the server's sql_mode. */
export const mysqlLexicon = (inSingle: boolean, inDouble: boolean): Lexicon => [
  // MySQL runs what is in /*! */, and MariaDB what is in /*M! */. A hint may hide its end in quotes, or set a variable.
  [
    "space",
    /[ \t-\r]+|(?:#|--(?![!-~\u0080-\uffff]))[^\n]*|\/\*(?![!+]|M!)[^]*?\*\/|\/\*\+(?:(?!set_var)[\w\s(),@.])*\*\//iy,
  ],
  ["string", sticky(quoted("'", inSingle), quoted('"', inDouble))],
  ["name", sticky(quoted("`", false))],
  ["value", /\?|:\w+|@@?[\w$.]*/y],
  ["value", NUMBER],
  ["word", WORD],
  ["symbol", SYMBOL],
];

export const SQLITE_LEXICON: Lexicon = [
  ["space", /[ \t\n\f\r\ufeff]+|--[^\n]*|\/\*[^]*?\*\//y],
  ["string", sticky(quoted("'", false))],
  ["name", sticky(quoted('"', false), quoted("`", false), "\\[[^\\]]*\\]")],
  // SQLite takes all of $a(…) for one parameter, quotes included.
  ["value", /\?\d*|[:@$]\w+(?![\w($:\u0080-\uffff])/y],
  ["value", NUMBER],
  ["word", WORD],
  ["symbol", SYMBOL],
];

function tokenAt(sql: string, at: number, lexicon: Lexicon): [kind: Lexicon[number][0], text: string] | undefined {
  for (const [kind, pattern] of lexicon) {
    pattern.lastIndex = at;
    if (pattern.test(sql)) return [kind, sql.slice(at, pattern.lastIndex)];
  }
  return undefined;
}

/** With `stuckAt`, the statements are those that end before the text that is no token. */
export function tokenise(sql: string, lexicon: Lexicon): { statements: Token[][]; stuckAt?: number } {
  const statements: Token[][] = [];
  let tokens: Token[] = [];
  for (let at = 0; at < sql.length;) {
    const [kind, text] = tokenAt(sql, at, lexicon) ?? [];
    if (!kind || !text) return { statements, stuckAt: at };
    if (kind === "symbol" && text === ";") {
      if (tokens.length > 0) statements.push(tokens);
      tokens = [];
    } else if (kind !== "space") {
      const inQuotes = kind === "name" || kind === "string";
      const isColumn = kind === "word" && sql[at - 1] === "." && tokens.at(-1)?.kind === "symbol";
      tokens.push({ kind: isColumn ? "name" : kind, text: (inQuotes ? text.slice(1, -1) : text).toLowerCase() });
    }
    at += text.length;
  }
  return { statements: tokens.length > 0 ? [...statements, tokens] : statements };
}
