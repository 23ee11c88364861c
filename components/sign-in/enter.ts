import { signIn } from "next-auth/react";
import { returnUrl } from "./return-path";

/** Signs in and loads the console. Rejects with the server's reason. */
export async function enter(email: string, password: string): Promise<void> {
  const answer = await signIn("credentials", { email, password, redirect: false, callbackUrl: "/" });
  if (!answer?.ok || answer.error) throw new Error(answer?.error ?? "The server did not answer. Try again.");
  location.replace(returnUrl(new URLSearchParams(location.search).get("next"), location.origin));
}

/** A one-time link keeps its token after the `#`, which browsers send to no server and no log. */
export function linkToken(): string {
  const token = location.hash.slice(1);
  if (!token) throw new Error("This link is cut short. Open the whole link, with the part after the #.");
  return token;
}
