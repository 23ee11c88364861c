import { createPrivateKey, createPublicKey, type KeyObject, sign, verify } from "node:crypto";
import type { Break, Checkpoint } from "@/lib/contracts/audit";

/** PKCS #8 for an Ed25519 key, up to its 32 bytes (RFC 8410). */
const KEY_START = Buffer.from("302e020100300506032b657004220420", "hex");

export const isPublicKey = (text: string): boolean => /^[\w-]{43}$/.test(text);

const signed = ({ n, hash, at }: Pick<Checkpoint, "n" | "hash" | "at">): Buffer =>
  Buffer.from(`haltline checkpoint 1\n${n}\n${hash}\n${at}\n`);

export class Signer {
  readonly publicKey: string;
  private readonly key: KeyObject;

  constructor(seed: Buffer) {
    this.key = createPrivateKey({ key: Buffer.concat([KEY_START, seed]), format: "der", type: "pkcs8" });
    this.publicKey = createPublicKey(this.key).export({ format: "jwk" }).x as string;
  }

  checkpoint(n: number, hash: string, now: Date, refused?: Break): Checkpoint {
    const claim = { type: "checkpoint", v: 1, n, hash, at: now.toISOString(), key: this.publicKey } as const;
    return refused
      ? { ...claim, refused }
      : { ...claim, signature: sign(null, signed(claim), this.key).toString("base64url") };
  }
}

export function isSigned(checkpoint: Checkpoint): boolean {
  const { key, signature } = checkpoint;
  if (typeof signature !== "string" || !isPublicKey(key)) return false;
  const jwk = { kty: "OKP", crv: "Ed25519", x: key };
  return verify(null, signed(checkpoint), { key: jwk, format: "jwk" }, Buffer.from(signature, "base64url"));
}

/** Gives nothing for any other text. */
export function parseCheckpoint(text: string): Checkpoint | undefined {
  try {
    const { type, v, n, hash, at, key, signature, refused } = JSON.parse(text) as Checkpoint;
    const isWhole = [hash, at, key].every((field) => typeof field === "string") && Number.isSafeInteger(n);
    return type === "checkpoint" && v === 1 && isWhole ? { type, v, n, hash, at, key, signature, refused } : undefined;
  } catch {
    return undefined;
  }
}
