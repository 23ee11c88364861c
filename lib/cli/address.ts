import { Failure } from "./failure";

export interface ServerOption {
  url?: string;
}

/** In one spelling, without a trailing slash, since saved tokens are looked up by it. */
export function serverUrl({ url = process.env.HALTLINE_URL || "http://127.0.0.1:4258" }: ServerOption): string {
  const parsed = URL.parse(url);
  if (!parsed || !/^https?:\/\/[^@?#]+$/.test(parsed.href)) {
    throw new Failure("--url, or HALTLINE_URL, must be an address such as http://127.0.0.1:4258.");
  }
  return parsed.href.replace(/\/+$/, "");
}
