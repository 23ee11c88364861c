import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { startSite } from "./site.mjs";

/** Runs the three agents against a new site, and kills the planner once the first page is in. */
export async function runIncident({ folder, tell, signal, envOf = () => ({}) }) {
  const agents = {};
  const exits = {};
  let reject;
  const failure = new Promise((_, fail) => (reject = fail));

  const site = await startSite(({ path, status, why }) => {
    tell("site", `${path} -> ${status} ${why}`);
    if (path === "/page/1" && agents.planner.kill("SIGKILL")) tell("planner", "is killed");
  });

  function start(name, delegation) {
    const agent = fork(join(import.meta.dirname, "agents", `${name}.mjs`), {
      cwd: folder,
      env: { AGENT: name, SITE: site.url, DELEGATION: delegation, ...envOf(name) },
      signal,
    });
    agents[name] = agent;
    agent.on("message", (message) => (message.hire ? hire(message) : tell(name, message.text)));
    exits[name] = once(agent, "close").then(([status, killedBy]) => {
      if (status) throw new Error(`The ${name} failed.`);
      return killedBy ?? "finished";
    });
    exits[name].catch(reject);
  }

  // Both start together, so that the planner has handed out all of its work before it is killed.
  const hired = [];
  function hire(message) {
    if (hired.push(message) === 2) for (const { hire: name, delegation } of hired) start(name, delegation);
  }

  try {
    start("planner");
    const ends = {};
    for (const name of ["planner", "executor", "auditor"]) ends[name] = await Promise.race([exits[name], failure]);
    return { siteLog: site.log, ends };
  } finally {
    for (const agent of Object.values(agents)) agent.kill();
    site.close();
  }
}
