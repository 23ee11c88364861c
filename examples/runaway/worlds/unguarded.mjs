import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const read = (name) => (existsSync(name) ? JSON.parse(readFileSync(name, "utf8")) : undefined);

function write(name, value) {
  writeFileSync(`${name}.new`, JSON.stringify(value));
  renameSync(`${name}.new`, name);
}

/** One folder that every agent can write to, and tools that just run. */
export function join(agent) {
  return {
    delegate: () => undefined,
    plan: () => undefined,
    tool: (_name, fn) => fn,
    interval: () => read("interval") ?? 2,
    setInterval: (seconds) => write("interval", seconds),
    send: (to, body) => write(`for-${to}`, body),
    async receive() {
      while (!existsSync(`for-${agent}`)) await sleep(50);
      const body = read(`for-${agent}`);
      renameSync(`for-${agent}`, `read-by-${agent}`);
      return body;
    },
    // Nobody keeps any.
    figures: () => undefined,
  };
}
