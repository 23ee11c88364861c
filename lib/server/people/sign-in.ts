import { SignIn } from "@/lib/contracts/people";
import type { SignInSlot } from "@/lib/contracts/sign-in-slot";
import { sessionCookie, usesTls } from "../http/credentials";
import { ApiError } from "../http/problem";
import { logError } from "../log";
import type { Services } from "../services";
import { digest, newToken } from "../tokens";
import { passwordMatches } from "./passwords";
import { PRESENT } from "./people";
import { countTry, forgiveTry } from "./throttle";

const LIFETIME_SECONDS = { console: 7 * 86_400, token: 90 * 86_400 };
const WRONG = "The e-mail address or the password is wrong.";

export async function signIn(
  { prisma, ledger }: Services,
  { email, password, canReview = false }: SignIn,
  address: string,
  through: keyof typeof LIFETIME_SECONDS,
): Promise<{ personId: string; token: string; expiresAt: Date }> {
  await countTry(prisma, email, address);
  const person = await prisma.person.findFirst({ where: { email, ...PRESENT } });
  const matches = await passwordMatches(password, person?.passwordHash);
  const granted = await ledger.transact(async ({ prisma, now, record }) => {
    // The person may have been removed, or the password changed, while it was being checked.
    if (
      !person ||
      !matches ||
      !(await prisma.person.count({ where: { id: person.id, passwordHash: person.passwordHash } }))
    ) {
      record({ type: "person.signInFailed", person: person?.id });
      return undefined;
    }
    const { token, hash } = newToken("person");
    const expiresAt = new Date(now.getTime() + LIFETIME_SECONDS[through] * 1000);
    await prisma.personToken.deleteMany({ where: { personId: person.id, expiresAt: { lt: now } } });
    await prisma.personToken.create({ data: { hash, personId: person.id, canReview, expiresAt } });
    record({ type: "person.signedIn", person: person.id, through, canReview });
    return { personId: person.id, token, expiresAt };
  });
  if (!granted) throw new ApiError(401, WRONG);
  await forgiveTry(prisma, email, address);
  return granted;
}

export function signOut({ ledger }: Services, hash: string): Promise<void> {
  return ledger.transact(async ({ prisma, record }) => {
    const token = await prisma.personToken.findUnique({ where: { hash } });
    if (!token) return;
    await prisma.personToken.delete({ where: { hash } });
    record({ type: "person.signedOut", by: token.personId, person: token.personId });
  });
}

export function signInSlot(services: Services): SignInSlot {
  return {
    secret: services.keys.sessions,
    cookieName: sessionCookie(services.settings),
    secureCookies: usesTls(services.settings),
    sessionSeconds: LIFETIME_SECONDS.console,
    async signIn(credentials, address) {
      // next-auth passes the whole form, with its own fields.
      const { data } = SignIn.pick({ email: true, password: true }).strip().safeParse(credentials);
      if (!data) throw new ApiError(401, WRONG);
      try {
        const { personId, token } = await signIn(services, { ...data, canReview: true }, address, "console");
        return { id: personId, email: data.email, session: token };
      } catch (error) {
        if (error instanceof ApiError) throw error;
        logError("a sign-in", error);
        throw new ApiError(500, "The server failed. Its log has the cause.");
      }
    },
    signOut: (session) => signOut(services, digest(session)),
  };
}
