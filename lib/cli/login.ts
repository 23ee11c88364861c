import { type ServerOption, serverUrl } from "./address";
import { Refusal, request } from "./api";
import { Failure } from "./failure";
import { readTextFile } from "./files";
import { prompt } from "./prompt";
import { forgetToken, savedToken, saveToken } from "./saved-token";
import { print, printAside } from "./terminal";

async function credentials(email: string | undefined): Promise<{ email: string; password: string }> {
  if (process.stdin.isTTY) {
    return { email: email ?? (await prompt("E-mail: ")), password: await prompt("Password: ", { hidden: true }) };
  }
  if (email === undefined) throw new Failure("Give the e-mail address as an argument when the password is piped in.");
  return { email, password: (await readTextFile("-")).replace(/\r?\n$/, "") };
}

async function revoke(url: string, token: string): Promise<void> {
  try {
    await request({ url, token }, "DELETE", "/v1/tokens/current");
  } catch (error) {
    // A token that the server no longer knows is as good as revoked.
    if (!(error instanceof Refusal && error.problem.status === 401)) throw error;
  }
}

export async function login(given: string | undefined, options: ServerOption & { canReview?: boolean }): Promise<void> {
  const url = serverUrl(options);
  const { email, password } = await credentials(given);
  const signIn = { email, password, canReview: options.canReview };
  const { token, expiresAt } = await request<{ token: string; expiresAt: string }>(
    { url },
    "POST",
    "/v1/tokens",
    signIn,
  );
  const previous = savedToken(url);
  const file = saveToken(url, token);
  if (previous) await revoke(url, previous);
  print(`Signed in to ${url} as ${email} until ${expiresAt}. The token is in ${file}.`);
  if (url !== serverUrl({})) printAside(`Set HALTLINE_URL=${url}, or pass --url, for later commands to use it.`);
  if (process.env.HALTLINE_TOKEN) printAside("HALTLINE_TOKEN is set, and commands use it first.");
}

export async function logout(options: ServerOption): Promise<void> {
  const url = serverUrl(options);
  const token = savedToken(url);
  if (!token) return print(`You were not signed in to ${url}.`);
  forgetToken(url);
  await revoke(url, token).catch((error: Error) => {
    throw new Failure(`The token was deleted here, but stays valid until it expires. ${error.message}`);
  });
  print(`Signed out of ${url}.`);
}
