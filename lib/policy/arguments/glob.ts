import { RE2JS } from "re2js";

const TOKEN = /(?<=^|[/{,])\*\*\/|\/\*\*$|\*+|\[[!^]?[^\]/]+\]|./gsu;

/**
 * A test for paths written with forward slashes, in linear time. A glob covers all that is below what it matches, and
 * one that is not absolute matches at any depth. Letter case is ignored, as it is on Windows and macOS.
 */
export function compileGlob(glob: string): ((path: string) => boolean) | undefined {
  const written = glob
    .normalize("NFC")
    .replaceAll("\\", "/")
    .replace(/^\.\/|(?<=.)\/$/g, "");
  // Negation, extended globs and these segments would match nothing, and so leave open what they were meant to close.
  if (/^[!~]|[?*+@!]\(|(?:^|\/)\.\.?(?:\/|$)|.\/\//.test(written)) return undefined;
  let braces = 0;
  const source = written.replace(TOKEN, (token) => {
    if (token === "**/") return "(?:.*/)?";
    if (token === "/**") return "";
    if (token.startsWith("*")) return token === "*" ? "[^/]*" : ".*";
    if (token === "?") return "[^/]";
    if (token.startsWith("[") && token !== "[") return token.replace(/^\[[!^]/, "[^/");
    if (token === "{") braces++;
    else if (token === "}") braces--;
    else return token === "," && braces > 0 ? "|" : RE2JS.quote(token);
    return token === "{" ? "(?:" : ")";
  });
  try {
    const start = /^(?:\/|[a-z]:)/i.test(written) ? "" : "(?:.*/)?";
    const pattern = RE2JS.compile(`${start}${source}(?:/.*)?`, RE2JS.CASE_INSENSITIVE | RE2JS.DOTALL);
    return (path) => pattern.testExact(path);
  } catch {
    return undefined;
  }
}
