import type { Sighting } from "@/lib/contracts/calls";
import type { Json } from "@/lib/contracts/common";
import { FIELD_END, type Hit } from "./corpus";
import { unescaped } from "./results";
import { eachText } from "./values";

const KEY_END = "\x01";
const CONTEXT_CHARS = 200;
const MAX_MATCH_CHARS = 500;

/** A result as one text, in which the edges of its fields can still be told. */
export function flatten(json: Json): string {
  const parts: string[] = [];
  eachText(json, (text, isKey) => {
    parts.push(
      unescaped(text).replaceAll(FIELD_END, " ").replaceAll(KEY_END, " "),
      isKey ? KEY_END + FIELD_END : FIELD_END,
    );
  });
  return parts.join("");
}

/** The text on both sides of a match, up to the edges of its field and no further than `chars`. */
export function around({ text, start, end }: Hit<unknown>, chars: number): { before: string; after: string } {
  const before = text.slice(Math.max(0, start - chars), start);
  const [after = ""] = text.slice(end, end + chars).split(FIELD_END, 1);
  return { before: before.slice(before.lastIndexOf(FIELD_END) + 1), after };
}

export function sightingOf({ source, text, start, end }: Hit<Pick<Sighting, "callId" | "tool" | "agent">>): Sighting {
  const shown = (from: number, to: number): string =>
    text
      .slice(Math.max(0, from), to)
      .replaceAll(KEY_END + FIELD_END, ": ")
      .replaceAll(KEY_END, "")
      .replaceAll(FIELD_END, "\n")
      .toWellFormed();
  const matchEnd = Math.min(end, start + MAX_MATCH_CHARS);
  return {
    callId: source.callId,
    tool: source.tool,
    agent: source.agent,
    before: shown(start - CONTEXT_CHARS, start),
    match: shown(start, matchEnd),
    after: shown(matchEnd, matchEnd + CONTEXT_CHARS).trimEnd(),
  };
}
