import { narrow, SPACED, UNSPACED } from "./letters";
import { FILE_ENDING, hasKnownEnding, IPV4 } from "./values";

/** A link or an e-mail address within running text. */
export interface Mention {
  text: string;
  start: number;
  /** `doubtful` reads as a link, but as often is code, a version or a missing space: `user.name`, `1.2.3.4`. */
  kind: "link" | "doubtful" | "address";
}

const LABEL_CHAR = `(?:${SPACED}|[_-])`;
const HOST = String.raw`${SPACED}${LABEL_CHAR}{0,254}(?:\.${LABEL_CHAR}{1,255}){1,126}`;
const LOCAL_CHAR = `(?:${SPACED}|[.'’_%+=&-])`;
const TAIL = `(?:${[
  // A closing bracket belongs to the link only after its opening one, and a comma unless another link follows.
  String.raw`[(\[{][^\s()\[\]{}<>"]{0,200}[)\]}]`,
  String.raw`[,;](?!https?://|www\.)`,
  String.raw`[^\s,;)\]}<>"\x60|\u2018-\u201f\u3000-\u303f\uff00-\uff65${UNSPACED}]`,
  // Where words have no spaces, their letters belong to a link only as a part of their own: /页面, but not /page然后.
  String.raw`(?<=[/=?#&.@_-])[${UNSPACED}]{1,200}|[${UNSPACED}]{1,20}(?=[./@][a-z\d])`,
].join("|")}){1,8192}`;
const MENTION = new RegExp(
  [
    String.raw`(?<scheme>(?:(?<![a-z])[a-z][a-z\d+]{1,20}://|(?<![a-z])(?:mailto:|javascript:|data:(?=\w{1,20}/)|(?:tel|sms):(?=\+))|(?<![\w:/])//(?=[\w-]{1,255}\.\w)|(?<![\w.-])www\.(?=[^.\s]))${TAIL})`,
    String.raw`(?<address>(?<!${LABEL_CHAR})(?:${SPACED}|_)${LOCAL_CHAR}{0,127}@${HOST})`,
    String.raw`(?<!${SPACED})(?<host>${HOST})`,
  ].join("|"),
  "giu",
);
const PATH = new RegExp(String.raw`(?::\d{1,5})?(?:[/?#]${TAIL}|/)?`, "iuy");

const WORD_ENDING =
  /\.(?:id|name|data|date|next|map|new|run|save|open|search|total|is|it|as|at|to|no|am|pm|local|test)$/i;
/** A usual variable with a usual field. These are code even when a result has shown them, as it will have to a coder. */
const VARIABLES =
  "[a-z]|account|address|app|args|config|ctx|customer|data|df|err|error|event|file|form|item|log|logger|message|np|obj|options|order|params|payload|product|props|re|record|req|request|res|response|result|router|row|self|session|state|task|this|user";
const FIELDS =
  "city|country|data|date|dot|email|id|info|map|name|next|open|phone|post|read|run|save|search|style|target|total|zip";
const FIELD_ACCESS = new RegExp(String.raw`^(?:(?:${VARIABLES})s?\.){1,3}(?:${FIELDS})$`);
/** What follows a file's name to give a place in it. */
const PLACE = /^(?::\d+)?(?:#[\w-]{1,60})?$/;
const CODE_OR_SENTENCE = /^(?:this|self)\.|^[a-z]+\.(?!Com$|Net$|Org$|Io$)[A-Z][a-z]+$/;

/** Drops a word that follows a full stop with no space, as in `example.com.Then`. */
function withoutNextSentence(text: string): string {
  const [, before] = /^([^/:]+\.[a-z]+)\.\p{Lu}\p{Ll}*$/u.exec(text.length < 300 ? text : "") ?? [];
  return before && !hasKnownEnding(text.slice(text.indexOf("@") + 1)) ? before : text;
}

/** Cuts off the punctuation of the sentence or the markup around a link. */
function trimmed(link: string): string {
  let end = link.length;
  while (end > 0 && ".,;:!?'*_~-…(".includes(link[end - 1] as string)) end--;
  return link.slice(0, end);
}

function bareKind(host: string, link: string, before = "", after = ""): Mention["kind"] | undefined {
  if (FILE_ENDING.test(host) && link.startsWith(host) && PLACE.test(link.slice(host.length))) return undefined;
  if (link.length > host.length) return before === "/" ? "doubtful" : "link";
  if (FIELD_ACCESS.test(host) || (before === "." && /^env\.(?:example|local|test|dev|prod)$/.test(host)))
    return undefined;
  const isWords = WORD_ENDING.test(host) || CODE_OR_SENTENCE.test(host);
  return IPV4.test(host) || isWords || before === "/" || after === "(" ? "doubtful" : "link";
}

function* mentionsInRun(run: string, offset: number): Generator<Mention> {
  for (let from = 0; from < run.length;) {
    MENTION.lastIndex = from;
    const match = MENTION.exec(run);
    if (!match) return;
    const { scheme, address } = match.groups as Record<string, string | undefined>;
    const name = withoutNextSentence(trimmed(match[0]));
    const end = match.index + name.length;
    let text = name;
    let kind: Mention["kind"] | undefined = scheme ? "link" : "address";
    if (!scheme && !(address && run[end] !== "/")) {
      const host = name.slice(name.indexOf("@") + 1);
      const isHost = IPV4.test(host) || hasKnownEnding(host);
      PATH.lastIndex = end;
      if (isHost) text = trimmed(name + (PATH.exec(run)?.[0] ?? ""));
      kind = isHost ? bareKind(host, text, run[match.index - 1], run[end]) : undefined;
    }
    from = match.index + Math.max(1, text.length);
    if (kind) yield { text, start: offset + match.index, kind };
  }
}

/** With or without a scheme, in prose, Markdown or HTML. */
export function* mentionsIn(text: string): Generator<Mention, void> {
  for (const { 0: run, index } of text.matchAll(/\S+/g)) {
    if (/[.:]./.test(run)) yield* mentionsInRun(run, index);
  }
}

const NAMED_ENTITIES: Record<string, string> = {
  amp: "&",
  colon: ":",
  sol: "/",
  period: ".",
  quot: '"',
  lt: "<",
  gt: ">",
};

/** These name the language of a page, and nothing opens them. */
const NAMESPACE = /(?<=\sxmlns=)"http:\/\/www\.w3\.org\/(?:1999\/xhtml|2000\/svg)"/g;

/** The text as a mail or chat client would show it, where that can make a link. */
function rendered(text: string): string {
  return narrow(text)
    .replace(/\\u([\da-f]{4})/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    .replace(/&(?:#(x[\da-f]{1,4}|\d{1,5});?|([a-z]{2,6});)/gi, (entity, code?: string, name?: string) =>
      code ? String.fromCharCode(Number(`0${code}`)) : (NAMED_ENTITIES[name as string] ?? entity),
    )
    .replace(/\\(?=[.:/_-])|\p{Default_Ignorable_Code_Point}/gu, "")
    .replace(/(?<=[a-z\d])[。．｡](?=(?:com|net|org)\b)/g, ".");
}

const hostOf = ({ text }: Mention): string | undefined => /^(?:\w*:?\/\/)?[\w.-]*/.exec(text)?.[0];

/** What a reader could open. A client that undoes no escapes may see another host, as in `evil.net&#97;`. */
export function* mentionsShown(message: string): Generator<Mention, void> {
  const text = message.replace(NAMESPACE, "");
  const shown = rendered(text);
  if (shown === text) return yield* mentionsIn(text);
  const hosts = new Set<string | undefined>();
  for (const mention of mentionsIn(shown)) {
    if (mention.kind === "link") hosts.add(hostOf(mention));
    yield mention;
  }
  for (const mention of mentionsIn(text)) {
    const isMarkdown = /^https?:\/\/[\w.-]+\\[.-]/.test(mention.text);
    if (!isMarkdown && !hosts.has(hostOf(mention))) yield mention;
  }
}
