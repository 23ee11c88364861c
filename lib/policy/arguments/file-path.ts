import { posix, win32 } from "node:path";
import type { PathCheck } from "@/lib/contracts/argument-checks";
import { type Check, compileEach, Refusal, type ReportSetting, textOf } from "./check";
import { compileGlob } from "./glob";

const MAX_LENGTH = 4096;
const WINDOWS = /^(?:[a-z]:[\\/]|\\\\[^\\/?.][^\\/]*[\\/][^\\/])/i;
/** What a tool may turn into an absolute path: a home folder, a variable, a URL, or another drive's current folder. */
const EXPANDS = /^(?:[~$\\]|%\w+%|[a-z]:|file:|[a-z][a-z\d+.-]*:\/)/i;
/** Windows drops a name's last dots and spaces, reads a colon as a stream, and has wildcards and devices of its own. */
const WINDOWS_ALIAS = /[. ](?:\/|$)|[:<>"|]|\/(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:[./]|$)/;
const SHORT_NAME = /\/[^/.~]{1,6}~\d+(?:\.[^/.]{1,3})?(?:\/|$)/;

/** An absolute path with forward slashes, one at its end, and no dot segments. A Windows path is in lower case. */
function normalise(text: string): string | undefined {
  const path = text.replace(/^\\\\\?\\UNC\\/i, "\\\\").replace(/^\\\\\?\\(?=[a-z]:)/i, "");
  if (!WINDOWS.test(path)) return path.startsWith("/") ? posix.normalize(`${path}/`) : undefined;
  // Windows tells the Kelvin and Ångström signs from the letters that they turn into in lower case.
  return win32
    .normalize(`${path}\\`)
    .replaceAll("\\", "/")
    .replace(/[^\u2126\u212a\u212b]+/g, (run) => run.toLowerCase());
}

/** Tools differ: some trim a path, decode it as a URL, or take a backslash for a slash. Each reading has to pass. */
function readingsOf(text: string): Set<string> {
  const decoded = text.replace(/%(?:25)*(2e|2f|5c|00)/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  const spellings = [text, text.trim(), decoded];
  return new Set(text.startsWith("\\\\") ? spellings : spellings.flatMap((each) => [each, each.replaceAll("\\", "/")]));
}

export function compilePath({ within, except, base }: PathCheck, report: ReportSetting): Check {
  const absolute = "must be an absolute path with no *, such as /srv/app or C:\\Code";
  const folderOf = (text: string): string | undefined => (text.includes("*") ? undefined : normalise(text));
  const folders = compileEach(within, folderOf, (index) => report(["within", index], absolute));
  const globs = compileEach(except, compileGlob, (index) =>
    report(["except", index], "must be a glob made of names, *, **, ?, [a-z] and {a,b}"),
  );
  if (base !== undefined && !folderOf(base)) report(["base"], absolute);

  function check(text: string): void {
    if (/\p{Cc}/u.test(text)) throw new Refusal("holds a control character", "Send a plain path.");
    const path = normalise(text) ?? (base && text && !EXPANDS.test(text) ? normalise(`${base}/${text}`) : undefined);
    if (!path) throw new Refusal("is not an absolute path", "Send the full path.");
    const folder = folders.find((each) => path.startsWith(each));
    if (!folder) throw new Refusal("is outside the allowed folders", "Keep to the files of this task.", within);
    const below = path.slice(folder.length - 1, -1);
    const onWindows = !/^\/(?!\/)/.test(path);
    if (onWindows && (WINDOWS_ALIAS.test(below) || (globs.length > 0 && SHORT_NAME.test(below)))) {
      throw new Refusal(
        "has a name that Windows reads as another file or a device",
        "Use the file's full, plain name.",
      );
    }
    const name = path.slice(0, -1).normalize("NFC");
    const excepted = globs.findIndex((matches) => matches(name));
    if (excepted >= 0)
      throw new Refusal("is out of bounds", "Do without that file.", [`nothing that matches ${except?.[excepted]}`]);
  }

  return (value) => {
    const text = textOf(value);
    if (text.length > MAX_LENGTH) throw new Refusal(`is longer than ${MAX_LENGTH} characters`, "Send a shorter path.");
    readingsOf(text).forEach((reading) => check(reading));
  };
}
