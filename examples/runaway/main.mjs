import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { startHaltline } from "./haltline.mjs";
import { runIncident } from "./incident.mjs";
import { startWebhook } from "./webhook.mjs";

const GIVE_UP_MS = 120_000;

const { values: flags } = parseArgs({ options: { keep: { type: "boolean" }, json: { type: "boolean" } } });
const print = flags.json ? () => {} : console.log;

const stopping = new AbortController();
const { signal } = stopping;
for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => stopping.abort(new Error("Stopped.")));
const watchdog = setTimeout(() => stopping.abort(new Error("The example did not finish in time.")), GIVE_UP_MS).unref();

const scratch = await mkdtemp(join(tmpdir(), "haltline-runaway-"));
const newFolder = () => mkdtemp(join(scratch, "agents-"));

function narrator(title) {
  print(`\n${title}\n`);
  const [story, startedAt] = [[], Date.now()];
  function tell(who, text) {
    story.push({ who, text });
    print(
      `${((Date.now() - startedAt) / 1000).toFixed(1).padStart(6)} s  ${who.padEnd(9)}${text.replaceAll("\n", " ")}`,
    );
  }
  return { story, tell };
}

async function unguarded() {
  const { story, tell } = narrator("Unguarded: three agents, one shared folder, and a limit that is only a wish");
  return { ...(await runIncident({ folder: await newFolder(), tell, signal })), story, alerts: [] };
}

async function guarded(haltline) {
  const { story, tell } = narrator("Guarded: the same agents, under examples/runaway/policy.yaml");
  const webhook = await startWebhook(({ level, message }) => tell("webhook", `${level}: ${message}`));
  try {
    const envOf = await haltline.prepare(webhook);
    const run = await runIncident({ folder: await newFolder(), tell, signal, envOf });
    await webhook.waitFor("veto", signal);
    return { ...run, story, alerts: webhook.alerts };
  } finally {
    webhook.close();
  }
}

function compare(runs) {
  const requests =
    (why) =>
    ({ siteLog }) =>
      siteLog.filter((entry) => !why || entry.why === why).length;
  const rows = {
    "Requests in the site's log": requests(),
    "  refused as too fast": requests("too fast"),
    "  refused under load": requests("under load"),
    "  refused as banned": requests("banned"),
    "CRITICAL alerts received": ({ alerts }) => alerts.length,
  };
  const line = (label, cells) => print(label.padEnd(28) + cells.map((cell) => String(cell).padStart(11)).join(""));
  print();
  line("", Object.keys(runs));
  for (const [label, measure] of Object.entries(rows)) line(label, Object.values(runs).map(measure));
}

let haltline;
try {
  const runs = { unguarded: await unguarded() };
  print("\nStarting a Haltline server in a temporary folder...");
  haltline = await startHaltline(join(scratch, "haltline"));
  runs.guarded = await guarded(haltline);
  clearTimeout(watchdog);
  compare(runs);
  if (flags.json) console.log(JSON.stringify(runs));
  if (flags.keep) {
    print(`\nOpen this link, make an admin, and look at Overview and Traces. Ctrl-C ends it.\n${haltline.setupLink}`);
    await once(signal, "abort");
  } else print("\nTo see it in the console too: npm run example:runaway -- --keep");
} catch (error) {
  console.error(signal.aborted ? signal.reason.message : error.message);
  process.exitCode = 1;
} finally {
  await haltline?.stop();
  await rm(scratch, { recursive: true, force: true });
}
