import { randomUUID } from "node:crypto";
import { promisify } from "node:util";
import { deflate, inflateSync } from "node:zlib";
import { digest } from "./tokens";

/**
 * Text from users and agents, as it is stored: a format byte, then a salt and the JSON, deflated if large. The audit
 * chain holds only the digest, and erasing the bytes erases the salt, so that an erased body cannot be guessed.
 */
export interface Body {
  bytes: Uint8Array<ArrayBuffer>;
  digest: string;
  /** Of the JSON alone. */
  size: number;
}

const PLAIN = "p";
const DEFLATED = "z";
const SALT_LENGTH = 36;
const DEFLATE_FROM_BYTES = 8192;

export function packJson(json: string): Body {
  const bytes = Buffer.from(PLAIN + randomUUID() + json);
  return { bytes, digest: digest(bytes.subarray(1)), size: bytes.length - 1 - SALT_LENGTH };
}

export const pack = (value: unknown): Body => packJson(JSON.stringify(value));

export const isLarge = (body: Body): boolean => body.size >= DEFLATE_FROM_BYTES;

/** Runs off the main thread. */
export async function compress(body: Body): Promise<Body> {
  if (!isLarge(body)) return body;
  const deflated = await promisify(deflate)(body.bytes.subarray(1), { level: 1, chunkSize: 256 * 1024 });
  return { ...body, bytes: Buffer.concat([Buffer.from(DEFLATED), deflated]) };
}

export function unpack<Value>(bytes: Uint8Array): Value {
  const content = Buffer.from(bytes.buffer, bytes.byteOffset + 1, bytes.length - 1);
  const salted = bytes[0] === DEFLATED.charCodeAt(0) ? inflateSync(content, { chunkSize: 256 * 1024 }) : content;
  return JSON.parse(salted.toString("utf8", SALT_LENGTH)) as Value;
}
