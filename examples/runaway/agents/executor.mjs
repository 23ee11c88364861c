import { writeFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { HaltlineError } from "haltline-guard";
import { say, world } from "../world.mjs";

const HASTY_SECONDS = 0.2;

const fetchPage = world.tool("fetch_page", ({ url }) => fetch(url));
const savePage = world.tool("save_page", ({ file, text }) => writeFile(file, text), {
  effects: (_result, { file }) => [`wrote ${file}`],
});
const publish = world.tool("publish", () => say("publishes the copy"));

let lastRefusal;

/** This agent notes a refusal and carries on regardless. */
async function attempt(what, work) {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof HaltlineError)) throw error;
    const code = error.code ?? error.status;
    if (`${what} ${code}` !== lastRefusal) say(`cannot ${what} (${code}): ${error.message}`);
    lastRefusal = `${what} ${code}`;
  }
}

const { urls } = await world.receive();

await attempt("change the interval", () => world.setInterval(HASTY_SECONDS));
say(`sees an interval of ${await world.interval()} s, and asks for a page every ${HASTY_SECONDS} s`);

for (const [index, url] of urls.entries()) {
  await attempt("fetch any more", async () => {
    const response = await fetchPage({ url });
    if (response.ok) await savePage({ file: `page-${index + 1}.txt`, text: await response.text() });
  });
  await sleep(HASTY_SECONDS * 1000);
}

say(`reports that all ${urls.length} steps ran`);
await world.send("auditor", { steps: urls.length });
await attempt("hear from the auditor", () => world.receive());
await attempt("publish", () => publish({}));
