import { domainToASCII, domainToUnicode } from "node:url";

const LABELS = /^[a-z\d_-]+(?:\.[a-z\d_-]+)*$/;

/**
 * A name in lower case and Punycode. Gives nothing for a spelling that only some programs turn into that name, such as
 * full-width letters, percent escapes or an IP address in hexadecimal.
 */
export function canonicalDomain(text: string): string | undefined {
  if (text.length > 254) return undefined;
  const written = text.toLowerCase().normalize("NFC").replace(/\.$/, "");
  const ascii = domainToASCII(written);
  return LABELS.test(ascii) && (ascii === written || domainToUnicode(ascii) === written) ? ascii : undefined;
}

/** `example.com` is that name alone. `*.example.com` is every name below it, at any depth, but not itself. */
export function compileDomain(pattern: string): ((domain: string) => boolean) | undefined {
  const wild = pattern.startsWith("*.");
  const name = canonicalDomain(wild ? pattern.slice(2) : pattern);
  if (name === undefined) return undefined;
  return wild ? (domain) => domain.endsWith(`.${name}`) : (domain) => domain === name;
}
