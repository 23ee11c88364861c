import { hash, randomBytes } from "node:crypto";

/** The prefix tells a person, a secret scanner and the server what a credential is. */
export const PREFIX = { key: "hl_key_", task: "hl_task_", person: "hl_user_", delegation: "hl_del_" } as const;

export const digest = (text: string | Uint8Array): string => hash("sha256", text, "base64url");

/** Ties a framework's id for a call to the call's audit entry. */
export const callIdDigest = (id: string, callId: string | null): string | undefined =>
  callId === null ? undefined : digest(id + callId).slice(0, 16);

/** Only the hash is stored. It needs no salt or stretching, as the token is 256 random bits. */
export function newToken(kind: keyof typeof PREFIX): { token: string; hash: string } {
  const token = PREFIX[kind] + randomBytes(32).toString("base64url");
  return { token, hash: digest(token) };
}
