import { randomUUID } from "node:crypto";
import { promisify } from "node:util";
import { deflate, inflateSync } from "node:zlib";
import type { Keys } from "./secret";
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

/** Every body is made here. */
export class Bodies {
  constructor(readonly keys: Keys) {}

  /** For what is only ever shown. */
  pack(value: unknown): Body {
    const bytes = Buffer.from(PLAIN + randomUUID() + JSON.stringify(value));
    return { bytes, digest: digest(bytes.subarray(1)), size: bytes.length - 1 - SALT_LENGTH };
  }

  /** For what the product must read back exactly, with `unpackWhole`. */
  packWhole(value: unknown): Body {
    return this.pack(value);
  }

  unpackWhole<Value>(bytes: Uint8Array): Value {
    return unpack(bytes);
  }
}

export const isLarge = (body: Body): boolean => body.size >= DEFLATE_FROM_BYTES;

/** Runs off the main thread. */
export async function compress(body: Body): Promise<Body> {
  if (!isLarge(body)) return body;
  const deflated = await promisify(deflate)(body.bytes.subarray(1), { level: 1, chunkSize: 256 * 1024 });
  return { ...body, bytes: Buffer.concat([Buffer.from(DEFLATED), deflated]) };
}

/** The copy that may be shown. */
export function unpack<Value>(bytes: Uint8Array): Value {
  const content = Buffer.from(bytes.buffer, bytes.byteOffset + 1, bytes.length - 1);
  const salted = bytes[0] === DEFLATED.charCodeAt(0) ? inflateSync(content, { chunkSize: 256 * 1024 }) : content;
  return JSON.parse(salted.toString("utf8", SALT_LENGTH)) as Value;
}
