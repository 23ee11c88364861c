import type { IncomingHttpHeaders } from "node:http";
import { ApiError } from "../http/problem";

/** Whether a write may go ahead, given the key's version. A key without a value has none. */
export type Precondition = (version: number | undefined) => boolean;

/** A proxy that compresses answers makes their ETags weak, and people leave out the quotes. */
const TAG = /^(?:W\/)?("?)(\d{1,10})\1$/;

function matcher(name: string, header: string): Precondition {
  if (header.trim() === "*") return (version) => version !== undefined;
  const listed = header.split(",").map((tag) => TAG.exec(tag.trim())?.[2]);
  if (listed.includes(undefined)) throw new ApiError(400, `${name} must be * or an ETag of this key, such as "3".`);
  return (version) => version !== undefined && listed.includes(String(version));
}

export function preconditionOf(headers: IncomingHttpHeaders): Precondition {
  const { "if-match": match, "if-none-match": noneMatch } = headers;
  const wanted = match === undefined ? () => true : matcher("If-Match", match);
  const unwanted = noneMatch === undefined ? () => false : matcher("If-None-Match", noneMatch);
  return (version) => wanted(version) && !unwanted(version);
}
