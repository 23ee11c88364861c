import { MYSQL_FUNCTIONS } from "./mysql-functions";
import { SQLITE_FUNCTIONS, SQLITE_LOOKUPS, SQLITE_SETTINGS } from "./sqlite-functions";
import { type Dialect, forbidden, type Listener, malformed, setOf } from "./statement";
import { markOf, readTokens } from "./token-reader";
import { type Lexicon, mysqlLexicon, SQLITE_LEXICON, type Token, tokenise } from "./tokens";

const QUERIES = setOf("select values table show");
const CHANGES = setOf("with insert replace update delete");
const TRANSACTION =
  /^(?:begin(?: (?:work|deferred|immediate|exclusive))?|start transaction(?: read only)?|commit|end|rollback)(?: transaction)?$|^(?:savepoint|release(?: savepoint)?|rollback to(?: savepoint)?) \w+$/;
const EXPLAIN = /^(?:explain|describe|desc) (?:query plan |(?:analyze |extended )?(?:format = \w+ )?)/;

/** A statement's first tokens on one line, with ? for each that is no keyword or symbol. */
const outline = (tokens: Token[]): string =>
  tokens
    .slice(0, 10)
    .map((token) => `${markOf(token) || "?"} `)
    .join("");

function readStatement(tokens: Token[], listener: Listener): void {
  if (TRANSACTION.test(outline(tokens).trim())) return listener.does("transaction");
  const first = markOf(tokens.find((token) => markOf(token) !== "("));
  if (!QUERIES.has(first) && !CHANGES.has(first))
    throw forbidden(`a statement that starts with ${first.toUpperCase() || "no keyword"}`);
  if (QUERIES.has(first)) listener.does("select");
  readTokens(tokens, listener);
}

/** An explained statement is judged as if it ran, since with ANALYZE it does. */
const withoutExplain = (tokens: Token[]): Token[] =>
  tokens.slice((EXPLAIN.exec(outline(tokens))?.[0].split(" ").length ?? 1) - 1);

function readMysql(tokens: Token[], listener: Listener): void {
  const describesTable =
    /^(?:explain|describe|desc) (?!(?:select|insert|replace|update|delete|analyze) )[^\s(]+ (?:\. \S+ )?(?:[^\s(]+ )?$/;
  if (describesTable.test(outline(tokens))) listener.does("select");
  else readStatement(withoutExplain(tokens), listener);
}

function readSqlite(tokens: Token[], listener: Listener): void {
  if (markOf(tokens[0]) !== "pragma") return readStatement(withoutExplain(tokens), listener);
  const [name, ...rest] = tokens.slice(markOf(tokens[2]) === "." ? 3 : 1);
  const pragma = name?.text ?? "";
  // For a setting, PRAGMA name(value) sets it, as = does.
  const reads =
    rest.length === 0 ? SQLITE_SETTINGS.has(pragma) || SQLITE_LOOKUPS.has(pragma) : SQLITE_LOOKUPS.has(pragma);
  if (!reads || !/^(?:\( \S+ \) |= \S+ )?$/.test(outline(rest)))
    throw forbidden(`PRAGMA ${pragma} in a form that may write`);
  listener.does("select");
}

function statementsOf(sql: string, lexicon: Lexicon): Token[][] {
  const { statements, stuckAt } = tokenise(sql, lexicon);
  if (stuckAt === undefined && statements.length > 0) return statements;
  if (stuckAt === undefined) throw malformed("it holds no statement");
  const rest = sql.slice(stuckAt, stuckAt + 20);
  throw /^\/\*M?[!+]/i.test(rest)
    ? forbidden("a comment that the server runs")
    : malformed(`at ${rest.toWellFormed()}`);
}

const DEFAULT_MODE = mysqlLexicon(true, true);
/** ANSI_QUOTES and NO_BACKSLASH_ESCAPES. */
const OTHER_MODES = [mysqlLexicon(true, false), mysqlLexicon(false, false)];

export const mysql: Dialect = {
  functions: MYSQL_FUNCTIONS,
  read(sql, listener) {
    for (const tokens of statementsOf(sql, DEFAULT_MODE)) readMysql(tokens, listener);
    if (!/\\['"]/.test(sql)) return;
    for (const lexicon of OTHER_MODES) {
      const { statements, stuckAt } = tokenise(sql, lexicon);
      // A server in that mode stops at an unclosed quote or a stray backslash too, having run the statements before it.
      const stopsToo = stuckAt === undefined || /^(?:['"`]|\\[^N])/.test(sql.slice(stuckAt));
      if (!stopsToo) throw forbidden("a quote that is escaped by a backslash, not by doubling");
      for (const tokens of statements) readMysql(tokens, listener);
    }
  },
};

export const sqlite: Dialect = {
  functions: SQLITE_FUNCTIONS,
  read(sql, listener) {
    for (const tokens of statementsOf(sql, SQLITE_LEXICON)) readSqlite(tokens, listener);
  },
};
