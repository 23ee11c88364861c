import type { FastifyRequest } from "fastify";
import type { AgentView } from "@/lib/contracts/agents";
import { NoFields, wholePage } from "../http/route";
import { currentPolicy } from "../policy/current";
import type { Services } from "../services";
import { createKey, keyView, revokeKey } from "./keys";

async function listAgents({ ledger, prisma }: Services): Promise<AgentView[]> {
  const { agents } = (await currentPolicy(ledger)).policy;
  const keys = await prisma.agentKey.findMany({ orderBy: { id: "desc" } });
  const names = new Set([...agents.keys(), ...keys.filter((key) => !key.revokedAt).map((key) => key.agent)]);
  return [...names].map((name) => {
    const agent = agents.get(name);
    return {
      name,
      inPolicy: agent !== undefined,
      tools: [...(agent?.tools ?? [])],
      delegatesTo: [...(agent?.delegatesTo ?? [])],
      observeUntil:
        agent && agent.observeUntilMs > ledger.nowMs() ? new Date(agent.observeUntilMs).toISOString() : null,
      keys: keys.filter((key) => key.agent === name).map(keyView),
    };
  });
}

const nameOf = (request: FastifyRequest): string => (request.params as { name: string }).name;

export function agentRoutes(services: Services): void {
  const { route } = services;

  route({ method: "GET", url: "/v1/agents", needs: "read" }, async () => wholePage(await listAgents(services)));

  route({ method: "POST", url: "/v1/agents/:name/keys", needs: "keys:write", body: NoFields }, ({ caller, request }) =>
    createKey(services, caller, nameOf(request)),
  );

  route({ method: "DELETE", url: "/v1/agents/:name/keys/:id", needs: "keys:write" }, ({ caller, request, id }) =>
    revokeKey(services, caller, nameOf(request), id),
  );
}
