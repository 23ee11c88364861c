import addresses from "email-addresses";
import { canonicalDomain } from "./domains";

export interface Mailbox {
  local: string;
  /** In lower case, and in Punycode. */
  domain: string;
}

const MAX_LIST_LENGTH = 100_000;
const MAX_ENTRY_LENGTH = 1000;
/** The full grammar costs microseconds for each character, so it reads only this much of a list. */
const MAX_UNUSUAL_LENGTH = 10_000;
const MAX_BRACKETS = 8;
const PLAIN = /^([\w+'=-]+(?:\.[\w+'=-]+)*)@([a-z\d-]+(?:\.[a-z\d-]+)*)$/i;
const NAMED = /^(?:[\p{L}\p{N} .'_-]*|"[^"\\@<]*" *)<([^<>]*)>$/u;
/** Mail programs show an address as its own name when they know no other. */
const OWN_NAME = /^([^\s<>]+) ?<\1>$/;

/** Cuts at commas and semicolons, and drops the names of groups, since people mix both with the standard's forms. */
function entriesOf(text: string): string[] | undefined {
  const entries: string[] = [];
  let [start, comments, brackets, quoted, angled] = [0, 0, 0, false, false];
  for (let index = 0; index < text.length; index++) {
    const char = text[index];
    if (char === "\\" && (quoted || comments > 0)) index++;
    else if (quoted) quoted = char !== '"';
    else if (char === "(") {
      comments++;
      if (++brackets > MAX_BRACKETS) return undefined;
    } else if (comments > 0) comments -= char === ")" ? 1 : 0;
    else if (char === '"') quoted = true;
    else if (char === "<" || char === ">") angled = char === "<";
    else if (char === "," || char === ";" || char === ":") {
      const entry = text.slice(start, index);
      // Within <>, these mark a source route. A group that is named like an address is one to some mailers.
      if (angled || (char === ":" && /[@<]|mailto\s*$/i.test(entry))) return undefined;
      if (char !== ":") entries.push(entry);
      [start, brackets] = [index + 1, 0];
    }
  }
  return [...entries, text.slice(start)].map((entry) => entry.trim()).filter(Boolean);
}

function usualMailbox(entry: string): Mailbox | undefined {
  const [, local, domain] = PLAIN.exec((NAMED.exec(entry) ?? OWN_NAME.exec(entry))?.[1] ?? entry) ?? [];
  return local && domain ? { local, domain: domain.toLowerCase() } : undefined;
}

function anyMailbox(entry: string): Mailbox | undefined {
  const parsed = addresses.parseOneAddress({ input: entry, rfc6532: true });
  if (parsed?.type !== "mailbox") return undefined;
  // A tool that cuts at every comma, or looks for the first <, would find a second address in such a name.
  if (entry.indexOf("@") !== entry.lastIndexOf("@") && /[,;]|<.*</.test(entry)) return undefined;
  const ascii = canonicalDomain(parsed.domain);
  // Mailers disagree on where a domain ends when a comment or a space interrupts it.
  if (!parsed.parts.domain.tokens.startsWith(parsed.domain)) return undefined;
  return ascii ? { local: parsed.local, domain: ascii } : undefined;
}

/** Every mailbox in a list of recipients, or nothing if any part cannot be read. A line break would start a header. */
export function parseEmailList(text: string): Mailbox[] | undefined {
  if (text.length > MAX_LIST_LENGTH || /(?!\t)[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u.test(text)) return undefined;
  const entries = entriesOf(text);
  const mailboxes: Mailbox[] = [];
  let unusualLength = 0;
  for (const entry of entries ?? []) {
    if (entry.length > MAX_ENTRY_LENGTH) return undefined;
    const mailbox = usualMailbox(entry) ?? ((unusualLength += entry.length) <= MAX_UNUSUAL_LENGTH && anyMailbox(entry));
    if (!mailbox) return undefined;
    mailboxes.push(mailbox);
  }
  return entries && mailboxes;
}
