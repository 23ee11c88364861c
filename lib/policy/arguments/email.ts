import type { EmailCheck } from "@/lib/contracts/argument-checks";
import { type Check, clip, compileEach, Refusal, type ReportSetting, textOf } from "./check";
import { compileDomain } from "./domains";
import { type Mailbox, parseEmailList } from "./email-list";

/** Relays forward a%b@c, b!a@c and "a@b"@c to b, some decode =?…?= first, and | or / can name a program or a file. */
const ROUTED = /[%!@,;:<>\\"]|=\?|^[|/]/;

const spell = ({ local, domain }: Mailbox): string => `${local.toLowerCase()}@${domain}`;

function oneAddress(text: string): string | undefined {
  const [first, second] = parseEmailList(text) ?? [];
  return first && !second && !text.includes("*") ? spell(first) : undefined;
}

export function compileEmail({ domains, addresses }: EmailCheck, report: ReportSetting): Check {
  if (!domains && !addresses) report([], "needs domains or addresses");
  const inDomains = compileEach(domains, compileDomain, (index) =>
    report(["domains", index], "must be a domain, such as example.com or *.example.com"),
  );
  const listed = new Set(
    compileEach(addresses, oneAddress, (index) => report(["addresses", index], "must be one address")),
  );
  const allowed = [...(domains ?? []), ...(addresses ?? [])];

  return (value) => {
    const mailboxes = parseEmailList(textOf(value));
    if (!mailboxes) throw new Refusal("is not a list of e-mail addresses", "Send plain addresses, parted by commas.");
    for (const mailbox of mailboxes) {
      const address = spell(mailbox);
      if (listed.has(address)) continue;
      if (!inDomains.some((matches) => matches(mailbox.domain))) {
        throw new Refusal(
          `names ${clip(address)}, which is not an allowed recipient`,
          "Leave that recipient out.",
          allowed,
        );
      }
      if (ROUTED.test(mailbox.local)) {
        throw new Refusal(`names ${clip(address)}, which a mail server may pass on elsewhere`, "Use a plain address.");
      }
    }
  };
}
