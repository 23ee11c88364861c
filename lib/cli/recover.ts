import { recoveryLink } from "@/lib/server/people/links";
import { type ServerOption, serverUrl } from "./address";
import { withSettings } from "./settings";
import { print, printAside } from "./terminal";

export async function recover(email: string, options: ServerOption & { data?: string }): Promise<void> {
  const link = new URL(await withSettings(options, (settings) => recoveryLink(settings, email)));
  const base = options.url || process.env.HALTLINE_URL ? serverUrl(options) : link.origin;
  printAside(`Open this one-time link, while the server runs, to set a new password for ${email}:`);
  print(base + link.pathname + link.hash);
}
