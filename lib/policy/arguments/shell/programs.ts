/** Tells whether a sed script or an awk program only reads its input and prints. */

// Some seds end a pattern at a delimiter inside [brackets] and others do not, so both readings are tried.
function readSed(script: string, brackets: boolean): "reads" | "acts" | "malformed" {
  let at = 0;
  function take(pattern: RegExp): string | undefined {
    pattern.lastIndex = at;
    const match = pattern.exec(script)?.[0];
    at += match?.length ?? 0;
    return match;
  }
  function takeUpTo(delimiter: string | undefined, isPattern: boolean): boolean {
    while (at < script.length) {
      const char = script[at++];
      if (char === delimiter) return true;
      if (char === "\\") at++;
      else if (char === "[" && brackets && isPattern && !take(/\^?\]?(?:\[:\w+:\]|[^\]])*\]/y)) return false;
    }
    return false;
  }
  function takeAddress(): boolean {
    const opener = take(/\/|\\./y);
    if (opener && !takeUpTo(opener.at(-1), true)) return false;
    take(opener ? /[IM ]*/y : /[\d$~+ ]*/y);
    return true;
  }

  for (take(/[\s;]*/y); at < script.length; take(/[\s;]*/y)) {
    if (!takeAddress() || (take(/, */y) && !takeAddress())) return "malformed";
    take(/[ !]*/y);
    if (take(/[ewW]/y)) return "acts";
    const edit = take(/[sy][^\\\n]/y);
    if (edit) {
      if (!takeUpTo(edit[1], edit[0] === "s") || !takeUpTo(edit[1], false)) return "malformed";
      take(/[gpiImM\d \t]*/y);
      if (take(/[ew]/y)) return "acts";
    } else if (!take(/[{}=dDgGhHnNpPxzF]|[lqQ] *\d*|[:btT] *\w*|[aic]\\\n.*|[#aicrR].*/y)) return "malformed";
  }
  return "reads";
}

export function sedOnlyReads(script: string): boolean {
  const [modern, old] = [readSed(script, true), readSed(script, false)];
  return modern === "reads" && old !== "acts";
}

export function awkOnlyReads(program: string): boolean {
  if (program.includes("\\\n")) return false;
  // With a slash or a comment about, only awk's own grammar can tell where a string starts.
  const code = (/[/#]/.test(program) ? program : program.replace(/"(?:[^"\\]|\\.)*"?/gs, '""')).replaceAll("||", "");
  const printing = code.includes("print") ? code.slice(code.indexOf("print")) : "";
  return !/system|getline|@\s*[\w"]|ARGV/.test(code) && !/\||>(?!=)/.test(printing);
}
