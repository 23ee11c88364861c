import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { getSystemErrorMap } from "node:util";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { Failure } from "./failure";

/** Reads UTF-8, or UTF-16 with a byte-order mark. `-` is standard input. */
export async function readTextFile(file: string): Promise<string> {
  try {
    const bytes = await (file === "-" ? buffer(process.stdin) : readFile(file));
    return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
  } catch (error) {
    const { code, errno = 0, message } = error as NodeJS.ErrnoException;
    if (code === "ERR_ENCODING_INVALID_ENCODED_DATA") throw new Failure(`${file} is not UTF-8 text. Save it as UTF-8.`);
    throw new Failure(`Cannot read ${file}: ${getSystemErrorMap().get(errno)?.[1] ?? message}.`);
  }
}
