import type { TaskSummary } from "@/lib/contracts/tasks";
import type { Client } from "@/test/support/api";
import { refunds, TASKS } from "./workload";
import { inTurn, luaList } from "./wrk";

export const POLICY = `
tools:
  refund: { tier: low, maxAttempts: 1000000 }
  paced_refund: { tier: low, maxAttempts: 1000000, rate: { perSecond: 1000000 } }
  payout: { tier: high }
agents:
  support: { tools: [refund, payout] }
  budgeted: { tools: [paced_refund], budget: { calls: 1000000 } }
rules:
  - { name: large-refund, tools: [refund, paced_refund], when: args.amount > 500, then: deny }
`;

export interface Loads {
  ask: string;
  /** As the guard library asks. */
  askWithKey: string;
  /** With a rate on the tool and a budget on each task. */
  braked: string;
  /** Each ask is followed by its result, so a cycle is two requests. */
  cycle: string;
}

export async function prepareLoads(server: Client): Promise<Loads> {
  const requests = await Promise.all(
    refunds.map(async (args) => {
      const task = await server.task("support");
      const { argsHash } = (await task.ask("refund", args)) as { argsHash: string };
      return { token: task.token as string, body: { tool: "refund", args }, argsHash };
    }),
  );
  const braked = await Promise.all(
    refunds.map(async (args) => ({
      token: (await server.task("budgeted")).token,
      body: { tool: "paced_refund", args },
    })),
  );
  const shared = `
    local tokens, bodies = ${luaList(requests.map(({ token }) => token))}, ${luaList(requests.map(({ body }) => JSON.stringify(body)))}
    local n, run = 0, os.time()
    local function post(path, i, body)
      n = n + 1
      return "POST " .. path .. " HTTP/1.1\\r\\nHost: bench\\r\\nContent-Type: application/json\\r\\nAuthorization: Bearer " .. tokens[i]
        .. "\\r\\nIdempotency-Key: " .. run .. "-" .. n .. "\\r\\nContent-Length: " .. #body .. "\\r\\n\\r\\n" .. body
    end
    local asked = 0
    local function ask() asked = asked + 1; local i = asked % #tokens + 1; return post("/v1/calls", i, bodies[i]) end`;
  return {
    ask: inTurn("/v1/calls", requests),
    braked: inTurn("/v1/calls", braked),
    askWithKey: `${shared}\n request = ask`,
    // An answer's argsHash tells which task it is for.
    cycle: `${shared}
      local taskOf, running = {}, {}
      for i, hash in ipairs(${luaList(requests.map(({ argsHash }) => argsHash))}) do taskOf[hash] = i end
      function response(_, _, body)
        local id, hash = body:match('"id":"(.-)".*"argsHash":"(.-)"')
        if id then table.insert(running, { id, taskOf[hash] }) end
      end
      function request()
        local call = table.remove(running)
        return call and post("/v1/calls/" .. call[1] .. "/result", call[2], '{"result":{"refunded":true}}') or ask()
      end`,
  };
}

/** Throws unless at least `expected` calls are on record, all of them allowed. */
export async function checkRecorded(server: Client, expected: number): Promise<void> {
  const { items } = (await server.admin.get(`/v1/tasks?limit=${2 * TASKS}`)) as { items: TaskSummary[] };
  const sum = (verdict: keyof TaskSummary["calls"]): number =>
    items.reduce((total, { calls }) => total + calls[verdict], 0);
  if (sum("allow") >= expected && sum("deny") + sum("hold") === 0) return;
  throw new Error(
    `${expected} calls were answered, but the record has ${sum("allow")} allowed and ${sum("deny")} denied`,
  );
}
