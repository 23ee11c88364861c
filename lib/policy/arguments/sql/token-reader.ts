import { forbidden, type Listener, malformed, setOf } from "./statement";
import type { Token } from "./tokens";

/**
 * Finds what one MySQL or SQLite statement does. Tokens are enough for that: in both, the words that write are reserved,
 * and a function is only ever called by its name and an opening bracket.
 */

const MAX_DEPTH = 200;
const CHANGES_SCHEMA = setOf("alter create drop");
const BEFORE_BRACKET = setOf(`
  against all and any as between binary by case columns conflict cube distinct distinctrow div else escape except exists
  filter from glob having in index intersect interval is join key lateral like limit match materialized mod not of offset on
  or over partition regexp returning rlike rollup row select set some straight_join then union using value values when
  where xor char varchar nchar decimal numeric datetime time timestamp float double int`);
const NEEDS_MORE = setOf(`
  select from where and or by on having join limit union intersect except set between when then else case not in like is
  as distinct into , . = == != <> < > <= >= + - / % || && | &`);
const STARTS_NOTHING = setOf(
  "from where group order having limit union intersect except and or then else as , ) = / .",
);
const DEFINES_QUERY = /^as (?:not )?(?:materialized )?\( (?:select|values|with|table|\()/;
const FOLLOWS_STAR = setOf("from , ) union intersect except into");

/** The keyword or symbol at a place. A quoted word is neither. */
export function markOf(token: Token | undefined): string {
  return token?.kind === "word" || token?.kind === "symbol" ? token.text : "";
}

/** The place of each opening bracket's partner. Refuses the slips that no grammar would pass. */
function checkShape(tokens: Token[]): Map<number, number> {
  const partners = new Map<number, number>();
  const open: number[] = [];
  tokens.forEach((token, at) => {
    const [previous, mark, next] = [markOf(tokens[at - 1]), markOf(token), markOf(tokens[at + 1])];
    if (mark === "(" && open.push(at) > MAX_DEPTH) throw malformed("it is nested too deeply");
    if (mark === ")" && open.length === 0) throw malformed("a bracket closes nothing");
    if (mark === ")") partners.set(open.pop() as number, at);
    const isLast = at === tokens.length - 1;
    const pairs = (mark === "distinct" && next === "from") || (mark === "set" && previous === "character");
    if (NEEDS_MORE.has(mark) && (isLast || STARTS_NOTHING.has(next)) && !pairs)
      throw malformed(`something is missing after ${mark}`);
    if (mark === "*" && previous === "select" && !isLast && !FOLLOWS_STAR.has(next)) throw malformed("FROM is missing");
  });
  if (open.length > 0) throw malformed("a bracket is not closed");
  return partners;
}

export function readTokens(tokens: Token[], listener: Listener): void {
  const partners = checkShape(tokens);
  const mark = (at: number): string => markOf(tokens[at]);
  let tableAt = -1;

  function readInsert(at: number): void {
    listener.does("insert");
    for (
      tableAt = at + 1;
      /^(?:low_priority|high_priority|delayed|ignore|or|replace|abort|fail|rollback)$/.test(mark(tableAt));
    ) {
      tableAt++;
    }
    if (mark(tableAt) === "into") tableAt++;
  }

  function readBracket(at: number): void {
    let start = at - 1;
    while (mark(start - 1) === ".") start -= 2;
    const name = tokens[at - 1];
    if (!name || name.kind === "symbol" || (start === at - 1 && BEFORE_BRACKET.has(mark(start)))) return;
    const after = [1, 2, 3, 4, 5].map((step) => mark((partners.get(at) as number) + step)).join(" ");
    const listsColumns = start === tableAt || /^(?:as|\))$/.test(mark(start - 1)) || DEFINES_QUERY.test(after);
    if (!listsColumns)
      listener.calls(
        tokens
          .slice(Math.max(start, 0), at)
          .map(({ text }) => text)
          .join(""),
      );
  }

  tokens.forEach((token, at) => {
    const [previous, word, next] = [mark(at - 1), mark(at), mark(at + 1)];
    if (word === "(") readBracket(at);
    else if (word === "select" || (word === "table" && mark(0) !== "show")) listener.does("select");
    else if (word === "insert" && next !== "(") readInsert(at);
    else if (word === "update") listener.does(previous === "for" ? "lock" : "update");
    else if (word === "delete") listener.does("delete");
    else if (
      word === "replace" &&
      (at === 0 || next === "into" || (previous === "or" && /^(?:insert|update)$/.test(mark(at - 2))))
    ) {
      // It deletes the rows that are in its way.
      listener.does("delete");
      if (previous !== "or") readInsert(at);
    } else if ((previous === "for" && word === "share") || (previous === "lock" && word === "in"))
      listener.does("lock");
    else if (word === "into" && at !== tableAt - 1) throw forbidden("SELECT INTO");
    else if (word === ":=") throw forbidden("an assignment to a variable");
    else if (previous === "next" && word === "value" && next === "for") listener.calls("nextval");
    else if (token.text === "pragma_optimize" || (previous === "." && token.text === "nextval"))
      listener.calls(token.text);
    else if (CHANGES_SCHEMA.has(word) && previous !== "show") throw forbidden(word.toUpperCase());
  });
}
