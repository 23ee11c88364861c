import { RE2JS } from "re2js";

const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|./gs;

/** Parts `(?=a)rest` into a and the rest. Gives nothing if an alternative could get round the lookahead. */
function splitLookahead(pattern: string): [ahead: string, rest: string] | undefined {
  let [depth, end] = [0, 0];
  for (const { 0: token, index } of pattern.matchAll(TOKEN)) {
    if (token === "(") depth++;
    else if (token === ")" && --depth === 0) end ||= index;
    else if (token === "|" && depth === 0) return undefined;
  }
  return end ? [pattern.slice(3, end), pattern.slice(end + 1)] : undefined;
}

/**
 * A JavaScript pattern as a test that takes linear time. Throws for what RE2 lacks, but for lookaheads at the very
 * start, which zod writes for e-mail addresses: each is a test of its own.
 */
export function compilePattern(pattern: string): (text: string) => boolean {
  const parts = /^\^\(\?[=!]/.test(pattern) ? splitLookahead(pattern.slice(1)) : undefined;
  if (parts && !/^[*+?{]/.test(parts[1])) {
    const [ahead, rest] = [compilePattern(`^(?:${parts[0]})`), compilePattern(`^${parts[1]}`)];
    return (text) => ahead(text) === (pattern[3] === "=") && rest(text);
  }
  const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
  return (text) => compiled.test(text);
}
