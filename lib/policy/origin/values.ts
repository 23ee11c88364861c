import { getDomain, parse } from "tldts";
import { isJsonObject, type Json } from "@/lib/contracts/common";
import { parseEmailList } from "../arguments/email-list";

type ValueKind = "address" | "link" | "number" | "text";

/** Two values are the same target exactly when their keys are equal. */
export interface Value {
  kind: ValueKind;
  /** The normal form. */
  plain: string;
  key: string;
  /** As it was written. */
  text: string;
}

const value = (kind: ValueKind, plain: string, text: string): Value => ({ kind, plain, key: `${kind} ${plain}`, text });

/** Evens out case and white space only. Letters that merely look alike stay apart, the Kelvin sign among them. */
export const fold = (text: string): string =>
  text.replaceAll("\u212a", "\ufffd").normalize("NFC").toLowerCase().replaceAll("’", "'").replace(/\s+/g, " ");

/** Names that end so are files far more often than sites. */
export const FILE_ENDING = /\.(?:md|py|sh|rs|so|tf|zip|mov|java)$/i;

export const IPV4 = /^\d+(?:\.\d+){3}$/;
const RESERVED_ENDING = /\.(?:example|test|invalid|localhost|local|internal|onion)$/i;
export const hasKnownEnding = (host: string): boolean => RESERVED_ENDING.test(host) || parse(host).isIcann === true;

const HOST_FIRST = /^(?:[\p{L}\p{N}_-]+\.)+[\p{L}\p{N}-]+\.?(?=(?::\d+)?(?:[/?#]|$))/u;
/** Clients disagree on these, or drop them from the parsed address while still sending them. */
const UNCLEAR_LINK = /[\s\\\p{Cc}]|\/(?:\.|%2e){1,2}(?:[/?#]|$)/iu;
const MAX_LINK_LENGTH = 16_384;

function withScheme(text: string): string | undefined {
  if (/^[a-z][a-z\d+-]*:\/\//i.test(text)) return text;
  if (text.startsWith("//")) return `https:${text}`;
  const host = HOST_FIRST.exec(text)?.[0];
  if (!host) return undefined;
  const isFile = host === text && FILE_ENDING.test(host);
  const isSite = /^www\./i.test(host) || IPV4.test(host) || (hasKnownEnding(host) && !isFile);
  return isSite ? `https://${text}` : undefined;
}

function linkOf(text: string): string | undefined {
  const whole = text.length <= MAX_LINK_LENGTH && withScheme(text);
  // Not URL.canParse, which on Node 20 refuses Latin-1 hosts once it is hot.
  const url = whole && !UNCLEAR_LINK.test(text) && URL.parse(whole);
  if (!url) return undefined;
  const { protocol, username, password, hostname, port, pathname, search, hash } = url;
  const name = hostname.toLowerCase().replace(/\.$/, "");
  const bare = name.startsWith("www.") && getDomain(name, { allowPrivateDomains: true }) === name.slice(4);
  return [
    /^https?:$/.test(protocol) ? "" : `${protocol}//`,
    username || password ? `${username}:${password}@` : "",
    bare ? name.slice(4) : name,
    port && `:${port}`,
    pathname.replace(/%[\da-f]{2}/gi, (escape) => escape.toUpperCase()).replace(/\/$/, ""),
    search,
    // An anchor is a place on the same page. Anything longer may be a route, or carry data to the page's script.
    /^#[a-z][a-z_-]{0,40}\d{0,3}$/i.test(hash) ? "" : hash,
  ].join("");
}

const ACCOUNT = /^[a-z]{2}\d{2}(?:[ -]?[a-z\d]){8,32}$/i;
const DIGITS = /^(?:\+ ?|\((?=\+?\d)\+?)?\d(?:[ ()-]{0,3}\d){6,30}$/;
const DOTTED_PHONE = /^(?:\+\d{1,3}(?:[ .]\d{1,4}){3,5}|(?:1\.)?\d{3}\.\d{3}\.\d{4}|\d\d(?:\.\d\d){4})$/;
const DATE = /^(?:\d{4}-\d\d?-\d\d?|\d\d?-\d\d?-\d{4})$/;

function numberOf(text: string): string | undefined {
  if (text.length > 80) return undefined;
  const even = text.replace(/\s+/g, " ").replace(/[\u2010-\u2013]/g, "-");
  const isAccount = ACCOUNT.test(even) && even.replace(/\D/g, "").length >= 8;
  if (!isAccount && !DOTTED_PHONE.test(even) && (!DIGITS.test(even) || DATE.test(even))) return undefined;
  return even.replace(/[ ().-]/g, "").toLowerCase();
}

/** The values that one text names: one, or one for each address in a list of recipients. */
export function readValues(written: string): Value[] {
  const text = written.trim();
  if (text === "") return [];
  const link = linkOf(text);
  if (link) return [value("link", link, text)];
  const mailboxes = text.includes("@") && parseEmailList(text.replace(/^mailto:/i, ""));
  if (mailboxes && mailboxes.length > 0) {
    return mailboxes.map(({ local, domain }) => value("address", `${fold(local)}@${domain}`, `${local}@${domain}`));
  }
  const number = numberOf(text.replace(/^(?:tel|sms):/i, ""));
  if (number) return [value("number", number, text)];
  // Most file systems tell case apart, as do the paths of links.
  return [value("text", /^(?:[.~]{0,2}\/|\w+:\/\/)/.test(text) ? text.normalize("NFC") : fold(text), text)];
}

const isAddress = (json: Json | undefined): boolean =>
  typeof json === "string" && readValues(json)[0]?.kind === "address";

const BESIDE_ADDRESS = /^(?:(?:display_?)?name|type|optional|response_?status)$/i;

/**
 * Every value within a piece of JSON. A key counts when it is itself an address, a link or a number. What is in doubt
 * counts among the values that a call has `asked` for, and not among those that are `given` to vouch.
 */
export function valuesIn(json: Json, side: "asked" | "given", found: Value[] = []): Value[] {
  if (Array.isArray(json)) for (const item of json) valuesIn(item, side, found);
  else if (isJsonObject(json)) {
    // As in { name, email }: the display name does not decide where mail goes, and its owner can write anything there.
    const isMailbox = isAddress(json.email ?? json.address);
    for (const [key, item] of Object.entries(json)) {
      for (const named of readValues(key)) if (named.kind !== "text") found.push(named);
      const isAside = isMailbox && BESIDE_ADDRESS.test(key) && !(side === "asked" && isAddress(item));
      if (!isAside) valuesIn(item, side, found);
    }
  } else if (json !== null && json !== false) {
    // A number this large was rounded when it was parsed, so it is not the one that the result gave.
    if (side === "given" && typeof json === "number" && Math.abs(json) > Number.MAX_SAFE_INTEGER) return found;
    for (const one of readValues(String(json))) found.push(one);
  }
  return found;
}

/** Calls `visit` with every string and number in a piece of JSON, and with every key. */
export function eachText(json: Json, visit: (text: string, isKey: boolean) => void): void {
  if (Array.isArray(json)) for (const item of json) eachText(item, visit);
  else if (isJsonObject(json)) {
    for (const key of Object.keys(json)) {
      visit(key, true);
      eachText(json[key] as Json, visit);
    }
  } else visit(json === null ? "" : String(json), false);
}
