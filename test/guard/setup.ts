import { createGuard, type GuardOptions, type Hold } from "haltline-guard";
import { beforeAll, vi } from "vitest";
import type { PersonApi } from "../support/api";
import { useServer } from "../support/server";

const POLICY = `
tools:
  find_order: { tier: low, effect: read, vouches: [email], description: Finds an order. }
  note: { tier: low }
  once: { tier: low, maxAttempts: 1 }
  send_email: { tier: medium, effect: send, targets: [to] }
  refund: { tier: high }
  wipe: { tier: blocked }
agents:
  planner: { tools: [], delegatesTo: [support] }
  support: { tools: [find_order, note, once, send_email, refund, wipe] }
  brief: { tools: [note, refund], tokenLifetime: 1m }
`;

export function useGuard() {
  const server = useServer(POLICY);
  let reviewer: PersonApi;
  beforeAll(async () => {
    reviewer = await server.person();
  });

  const guard = async (options: GuardOptions = {}, agent = "support") =>
    createGuard({ url: server.url, key: await server.key(agent), ...options });

  /** A new task, and a tool that gives back its arguments. */
  async function start(options: GuardOptions = {}, agent = "support") {
    const onHold = vi.fn<(hold: Hold) => void>();
    const task = await (await guard({ onHold, ...options }, agent)).startTask({ goal: "Help with an order" });
    return {
      task,
      onHold,
      tool: vi.fn(async (args: object, ..._context: unknown[]) => args),
      held: (count = 1) => vi.waitUntil(() => onHold.mock.calls[count - 1]?.[0], { timeout: 20_000, interval: 5 }),
      calls: async () => (await server.admin.get(`/v1/calls?task=${task.id}&order=oldest`)).items,
    };
  }

  return { server, guard, start, reviewer: () => reviewer };
}

/** The error that `running` rejects with. Taken at once, so that it is never an unhandled one. */
export const failureOf = (running: Promise<unknown>) =>
  running.then(
    () => "it did not fail",
    (error) => error,
  );

/** A `fetch` that does `fault` in place of passing on the server's first answer to a route, such as "claim". */
export function interfering(route: string, fault: () => unknown): typeof fetch {
  let done = false;
  return async (url, init) => {
    const response = await fetch(url, init);
    if (done || !new URL(String(url)).pathname.endsWith(`/${route}`)) return response;
    done = true;
    const text = await response.text();
    await fault();
    return new Response(text, response);
  };
}

export function loseAnswer(): never {
  throw new TypeError("fetch failed");
}
