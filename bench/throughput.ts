import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@/test/support/api";
import { checkRecorded, prepareLoads } from "./loads";
import { startCerbos, startOpa } from "./peers";
import { median } from "./workload";
import { type Load, type Run, wrk } from "./wrk";

const [CALLERS, ROUNDS, SECONDS] = [64, 3, 5];

interface Contender extends Load {
  name: string;
  requestsPerDecision: number;
  runs: Run[];
  server?: Client;
}

/** Contenders take turns in each round, so that a slow minute of the machine slows them all. */
export async function measureThroughput(servers: Map<string, Client>, folder: string): Promise<Record<string, object>> {
  const peers = [await startCerbos(folder)];
  try {
    peers.push(await startOpa(folder));
    const contenders: Contender[] = peers.map((peer) => ({ ...peer, requestsPerDecision: 1, runs: [] }));
    for (const [database, server] of servers) {
      const { ask, askWithKey, braked, cycle } = await prepareLoads(server);
      const add = (name: string, script: string, requestsPerDecision = 1): number =>
        contenders.push({ name: `${database}${name}`, url: server.url, script, requestsPerDecision, runs: [], server });
      add("", ask);
      add(", with Idempotency-Key", askWithKey);
      add(", with a rate and a budget", braked);
      add(", ask then result", cycle, 2);
    }

    const run = async (load: Load, callers: number, seconds: number): Promise<Run> => {
      // What the last contender does in the background must not count against the next.
      await sleep(1000);
      return wrk(load, callers, seconds, folder);
    };
    for (const contender of contenders) await run(contender, CALLERS, 2);
    for (let round = 0; round < ROUNDS; round++) {
      for (const contender of contenders) contender.runs.push(await run(contender, CALLERS, SECONDS));
    }
    for (const server of servers.values()) {
      const own = contenders.filter((contender) => contender.server === server);
      await checkRecorded(
        server,
        own
          .flatMap(({ runs, requestsPerDecision }) => runs.map(({ requests }) => requests / requestsPerDecision))
          .reduce((a, b) => a + b),
      );
    }

    const rate = ({ runs, requestsPerDecision }: Contender): number =>
      median(runs.map(({ perSecond }) => perSecond)) / requestsPerDecision;
    const table: Record<string, object> = {};
    for (const contender of contenders) {
      table[contender.name] = {
        "per second": Math.round(rate(contender)),
        "× Cerbos": Number((rate(contender) / rate(contenders[0] as Contender)).toFixed(2)),
        "p99 ms": Number(median(contender.runs.map(({ p99Ms }) => p99Ms)).toFixed(1)),
        "one caller, median ms": Number(
          ((await run(contender, 1, 2)).medianMs * contender.requestsPerDecision).toFixed(2),
        ),
      };
    }
    return table;
  } finally {
    for (const peer of peers) await peer.stop();
  }
}
