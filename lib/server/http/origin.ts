import type { IncomingHttpHeaders } from "node:http";

/**
 * Whether a page of another origin made this request. Browsers send cookies to every port of a host, so SameSite alone
 * would trust any other local server. A request with neither header is not a browser's.
 */
export function isCrossOrigin(headers: IncomingHttpHeaders, publicUrl: string | undefined): boolean {
  const { origin, host, "sec-fetch-site": site } = headers;
  if (site !== undefined && site !== "same-origin" && site !== "none") return true;
  if (origin === undefined || origin === publicUrl) return false;
  return URL.parse(origin)?.host !== host;
}
