/**
 * What the server hands to next-auth. Next bundles its own copy of every module, and must not bundle the database
 * driver, so the two meet in one slot on `globalThis`.
 */
export interface SignInSlot {
  /** Encrypts next-auth's JWT, whose `session` claim is the value that `signIn` gave. */
  secret: string;
  cookieName: string;
  secureCookies: boolean;
  sessionSeconds: number;
  /** Rejects with a message for the person: a wrong password, or too many tries. */
  signIn(credentials: unknown, clientAddress: string): Promise<{ id: string; email: string; session: string }>;
  signOut(session: string): Promise<void>;
}

/** The server overwrites this header on every request that it hands to Next. */
export const CLIENT_ADDRESS_HEADER = "x-haltline-client";

export const slots = globalThis as { haltlineSignIn?: SignInSlot };
