import { randomUUID } from "node:crypto";
import { promisify } from "node:util";
import { deflate, deflateSync, inflateSync } from "node:zlib";
import { seal, unseal } from "./seal";
import type { Keys } from "./secret";
import { type Clue, cluesTo } from "./secrets/clues";
import { Fingerprints } from "./secrets/fingerprints";
import { Masking, type MaskOptions, mayHoldSecret } from "./secrets/mask";
import { digest } from "./tokens";

/**
 * Text from users and agents, as it is stored: a format byte, then a salt and the masked JSON, deflated if large. The
 * audit chain holds only the digest, and erasing the bytes erases the salt, so that an erased body cannot be guessed.
 */
export interface Body {
  bytes: Uint8Array<ArrayBuffer>;
  digest: string;
  /** Of the JSON alone. */
  size: number;
  /** Set if the stored copy is not the value: each secret that was found, with its mask. Never stored. */
  secrets?: ReadonlyMap<string, string>;
}

const PLAIN = "p";
const DEFLATED = "z";
/** Then four bytes of length, the sealed value, and a body of another format. A trigger on Call knows this too. */
const SEALED = "s";
/** In the salt's place it has the id of its erasure, and then a placeholder's JSON. */
const ERASED = "e";
const SALT_LENGTH = 36;
const DEFLATE_FROM_BYTES = 8192;
const ZLIB = { level: 1, chunkSize: 256 * 1024 };

const is = (format: string, bytes: Uint8Array): boolean => bytes[0] === format.charCodeAt(0);
const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
const sealLength = (bytes: Uint8Array): number => (is(SEALED, bytes) ? 5 + bufferOf(bytes).readUInt32BE(1) : 0);

function salted(bytes: Uint8Array): Buffer {
  const shown = bufferOf(bytes).subarray(sealLength(bytes));
  return is(DEFLATED, shown) ? inflateSync(shown.subarray(1), ZLIB) : shown.subarray(1);
}

/** Every body is made here, and so every secret is masked here. */
export class Bodies {
  readonly prints: Fingerprints;
  private readonly sealKey: Buffer;

  constructor(readonly keys: Keys) {
    this.prints = new Fingerprints(keys.derive("fingerprints"));
    this.sealKey = keys.derive("bodies");
  }

  /** For what is only ever shown. */
  pack(value: unknown, options?: MaskOptions): Body {
    let json = JSON.stringify(value);
    let secrets: Body["secrets"];
    if (mayHoldSecret(json, options)) {
      const masking = new Masking(this.prints, options);
      const shown = masking.value(value);
      if (shown !== value) [json, secrets] = [JSON.stringify(shown), masking.found];
    }
    const bytes = Buffer.from(PLAIN + randomUUID() + json);
    return { bytes, digest: digest(bytes.subarray(1)), size: bytes.length - 1 - SALT_LENGTH, secrets };
  }

  /** For what the product must read back exactly, with `unpackWhole`. */
  packWhole(value: unknown, options?: MaskOptions): Body {
    return this.withSeal(this.pack(value, { ...options, fromOutside: true }), value);
  }

  /** Adds the value that a body was packed from, encrypted. The digest leaves it out, so it can be dropped later. */
  withSeal(body: Body, value: unknown): Body {
    if (!body.secrets) return body;
    const sealed = seal(this.sealKey, body.digest + JSON.stringify(value));
    const start = Buffer.from(`${SEALED}\0\0\0\0`);
    start.writeUInt32BE(sealed.length, 1);
    return { ...body, bytes: Buffer.concat([start, sealed, body.bytes]) };
  }

  unpackWhole<Value>(bytes: Uint8Array): Value {
    if (!is(SEALED, bytes)) return unpack(bytes);
    const [text, shown] = [unseal(this.sealKey, bytes.subarray(5, sealLength(bytes))), digestOf(bytes)];
    if (!text.startsWith(shown)) throw new Error("A body's sealed part belongs to another body");
    return JSON.parse(text.slice(shown.length)) as Value;
  }

  /** For a name that is stored in a column of text. The same name always gives the same text. */
  maskText<Text extends string | null | undefined>(text: Text): Text {
    return text && mayHoldSecret(text) ? (new Masking(this.prints, { fromOutside: true }).text(text) as Text) : text;
  }

  /** What a call keeps of its secrets until its result comes. */
  sealClues({ secrets }: Body): Buffer<ArrayBuffer> | null {
    return secrets?.size ? seal(this.sealKey, JSON.stringify(cluesTo(secrets.keys(), this.prints))) : null;
  }

  unsealClues(sealed: Uint8Array | null): Clue[] {
    return sealed ? (JSON.parse(unseal(this.sealKey, sealed)) as Clue[]) : [];
  }
}

export const isLarge = (body: Body): boolean => body.size >= DEFLATE_FROM_BYTES;

const contentOf = ({ bytes }: Body): Uint8Array => bytes.subarray(sealLength(bytes) + 1);

function withDeflated(body: Body, deflated: Buffer): Body {
  const sealed = body.bytes.subarray(0, sealLength(body.bytes));
  return { ...body, bytes: Buffer.concat([sealed, Buffer.from(DEFLATED), deflated]) };
}

/** Runs off the main thread. */
export async function compress(body: Body): Promise<Body> {
  return isLarge(body) ? withDeflated(body, await promisify(deflate)(contentOf(body), ZLIB)) : body;
}

/** For within a turn, which cannot wait. */
export const compressNow = (body: Body): Body =>
  isLarge(body) ? withDeflated(body, deflateSync(contentOf(body), ZLIB)) : body;

/** The JSON of the copy that may be shown. */
export const jsonOf = (bytes: Uint8Array): string => salted(bytes).toString("utf8", SALT_LENGTH);

/** The copy that may be shown. */
export const unpack = <Value>(bytes: Uint8Array): Value => JSON.parse(jsonOf(bytes)) as Value;

export const digestOf = (bytes: Uint8Array): string => digest(salted(bytes));

/** What an erasure leaves of a body. It unpacks to the placeholder. */
export const erasedBody = (erasureId: string, placeholder: unknown): Buffer<ArrayBuffer> =>
  Buffer.from(ERASED + erasureId + JSON.stringify(placeholder));

export const erasureOf = (bytes: Uint8Array): string | undefined =>
  is(ERASED, bytes) ? bufferOf(bytes).toString("latin1", 1, 1 + SALT_LENGTH) : undefined;
