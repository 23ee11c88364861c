import type { JsonObject } from "@/lib/contracts/common";
import type { ObservedDraft } from "@/lib/contracts/policy-api";
import { draftFrom, type ObservedCall } from "@/lib/policy/simulate/draft";
import { unpack } from "../bodies";
import { explanationOf } from "../calls/answers";
import { notFound } from "../http/problem";
import { compileOnce } from "../policy/current";
import { readPolicy } from "../policy/versions";
import type { Services } from "../services";

const MAX_CALLS = 5000;
const PAGE = 250;
/** The arguments of so many calls to each tool are read, to suggest its targets. */
const SAMPLES = 5;
const MAX_SAMPLES = 1000;
const MAX_SAMPLE_BYTES = 20_000;

export async function observedDraft(services: Services, agent: string): Promise<ObservedDraft> {
  const { prisma } = services;
  const { source } = await readPolicy(services);
  const policy = await compileOnce(source);
  if (!policy.agents.has(agent)) throw notFound("agent in the policy");

  const calls = new Map<string, ObservedCall>();
  const sampled = new Map<string, string[]>();
  for (let before: string | undefined, more = true; more && calls.size < MAX_CALLS;) {
    const rows = await prisma.call.findMany({
      where: { reason: "observed", agent, id: { lt: before } },
      omit: { args: true },
      orderBy: { id: "desc" },
      take: PAGE,
    });
    for (const row of rows) {
      calls.set(row.id, { tool: row.tool, wouldBe: explanationOf(row).wouldBe });
      const ids = sampled.get(row.tool) ?? [];
      if (ids.length < SAMPLES && row.argsBytes <= MAX_SAMPLE_BYTES) sampled.set(row.tool, [...ids, row.id]);
    }
    [before, more] = [rows.at(-1)?.id, rows.length === PAGE];
  }

  const ids = [...sampled.values()].flat().slice(0, MAX_SAMPLES);
  for (const { id, args } of await prisma.call.findMany({
    where: { id: { in: ids } },
    select: { id: true, args: true },
  })) {
    (calls.get(id) as ObservedCall).args = unpack<JsonObject>(args);
  }
  return draftFrom(source, policy, agent, [...calls.values()].reverse());
}
