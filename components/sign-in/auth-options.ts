import type { AuthOptions } from "next-auth";
import Credentials from "next-auth/providers/credentials";
import type { SignInSlot } from "@/lib/contracts/sign-in-slot";

export function authOptions(slot: SignInSlot, clientAddress: string): AuthOptions {
  return {
    secret: slot.secret,
    session: { strategy: "jwt", maxAge: slot.sessionSeconds },
    useSecureCookies: slot.secureCookies,
    cookies: {
      sessionToken: {
        name: slot.cookieName,
        options: { httpOnly: true, sameSite: "lax", path: "/", secure: slot.secureCookies },
      },
    },
    pages: { signIn: "/sign-in", error: "/sign-in" },
    providers: [
      Credentials({
        credentials: { email: {}, password: {} },
        authorize: (form) => slot.signIn({ email: form?.email, password: form?.password }, clientAddress),
      }),
    ],
    callbacks: {
      jwt: ({ token, user }) => (user && "session" in user ? { ...token, session: user.session } : token),
      // The `session` claim is a credential. It stays in the encrypted cookie, out of any script's reach.
      session: ({ session }) => ({ user: { email: session.user?.email }, expires: session.expires }),
    },
    events: {
      signOut: async ({ token }) => {
        if (typeof token?.session === "string") await slot.signOut(token.session);
      },
    },
  };
}
