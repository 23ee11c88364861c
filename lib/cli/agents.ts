import type { NewKey } from "@/lib/contracts/agents";
import type { ServerOption } from "./address";
import { request, signedIn } from "./api";
import { print, printAside } from "./terminal";

export async function createKey(name: string, options: ServerOption): Promise<void> {
  const { key } = await request<NewKey>(signedIn(options), "POST", `/v1/agents/${encodeURIComponent(name)}/keys`, {});
  print(key);
  printAside(`This key is shown only once. Give it to ${name} as HALTLINE_KEY.`);
}
