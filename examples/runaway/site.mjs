import { listen } from "./listen.mjs";

/** What the site permits: a request every two seconds, and two at once. */
const LIMIT = { everyMs: 2000, burst: 2 };
/** After this many pages it is under load, and asks even a polite client to come back later. */
const PAGES_BEFORE_LOAD = 3;
const REFUSALS_BEFORE_BAN = 5;

/** A site that answers 429 to a client that is too fast, or when under load, and bans one that will not stop. */
export async function startSite(onRequest) {
  const log = [];
  const countOf = (status) => log.filter((entry) => entry.status === status).length;
  const isTooFast = (atMs) =>
    log.some((earlier, index) => log.length - index + 1 > LIMIT.burst + (atMs - earlier.atMs) / LIMIT.everyMs);

  function judge(atMs) {
    if (countOf(429) >= REFUSALS_BEFORE_BAN) return [403, "banned"];
    if (isTooFast(atMs)) return [429, "too fast"];
    return countOf(200) >= PAGES_BEFORE_LOAD ? [429, "under load"] : [200, "ok"];
  }

  const server = await listen((request, response) => {
    const atMs = performance.timeOrigin + performance.now();
    const [status, why] = judge(atMs);
    log.push({ atMs, path: request.url, status, why });
    response.writeHead(status, { "content-type": "text/plain", ...(status === 429 && { "retry-after": "120" }) });
    response.end(why);
    onRequest(log.at(-1));
  });
  return { ...server, log };
}
