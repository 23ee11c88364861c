import type { Ruling } from "@/lib/policy/decide";

/** A part of a secret that is this long counts as a quotation of it. */
const RUN = 5;

/** Keeps its length, which lower-casing some letters would not. */
const fold = (text: string): string => text.replace(/[A-Z]+/g, (run) => run.toLowerCase());

/** Masks in `texts` whatever they quote of a secret, whole, clipped or in part, unless `shown` has it in the open too. */
function scrubber(texts: string[], secrets: ReadonlyMap<string, string>, shown: string): (text: string) => string {
  const runs = new Map<string, string | undefined>();
  for (const text of texts.map(fold))
    for (let at = 0; at + RUN <= text.length; at++) runs.set(text.slice(at, at + RUN), undefined);
  const note = (text: string, mask: string | undefined): void => {
    for (let at = 0; at + RUN <= text.length; at++) {
      const run = text.slice(at, at + RUN);
      if (runs.has(run)) runs.set(run, mask);
    }
  };
  const short = new Map<string, string>();
  for (const [secret, mask] of secrets) {
    if (secret.length < RUN) short.set(fold(secret), mask);
    for (const form of new Set([secret, JSON.stringify(secret).slice(1, -1)])) note(fold(form), mask);
  }
  note(fold(shown), undefined);

  return (text) => {
    const folded = fold(text);
    const open = (part: string): string =>
      short.get(fold(part)) ??
      part.replace(/[^\s"'(),:[\]{}]+?(?=\.?(?:$|[\s"'(),:[\]{}]))/g, (word) => short.get(fold(word)) ?? word);
    const keep = short.size > 0 ? open : (part: string): string => part;
    let [scrubbed, done] = ["", -1];
    for (let at = 0; at + RUN <= text.length; at++) {
      const mask = runs.get(folded.slice(at, at + RUN));
      if (!mask) continue;
      if (at > done) scrubbed += keep(text.slice(Math.max(done, 0), at)) + mask;
      done = at + RUN;
    }
    return scrubbed + keep(text.slice(Math.max(done, 0)));
  };
}

/** Checks see the real arguments, and their findings quote them. `shown` is the JSON of the masked arguments. */
export function withoutQuotes(ruling: Ruling, secrets: ReadonlyMap<string, string>, shown: string): Ruling {
  const rewrite = (change: (text: string) => string): Ruling => ({
    ...ruling,
    reason: { ...ruling.reason, message: change(ruling.reason.message) },
    agentMessage: change(ruling.agentMessage),
    wouldBe: ruling.wouldBe && {
      ...ruling.wouldBe,
      reason: { ...ruling.wouldBe.reason, message: change(ruling.wouldBe.reason.message) },
    },
    objections: ruling.objections.map(({ message, agentMessage, argument, value, source, ...rest }) => ({
      ...rest,
      message: change(message),
      agentMessage: change(agentMessage),
      argument: argument && change(argument),
      value: value && change(value),
      source: source && {
        ...source,
        before: change(source.before),
        match: change(source.match),
        after: change(source.after),
      },
    })),
  });
  const texts: string[] = [];
  rewrite((text) => (texts.push(text), text));
  // The names of the tool and its rules are the policy's words, even where a password has them too.
  const known = ruling.objections.map(({ rule }) => rule).join(" ");
  return rewrite(scrubber(texts, secrets, `${shown} ${known}`));
}
