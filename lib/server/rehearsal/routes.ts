import { LIMITS } from "@/lib/contracts/limits";
import { Draft, ObservedQuery, TryCall } from "@/lib/contracts/policy-api";
import { loadPolicy } from "@/lib/policy/load";
import { tryCall } from "@/lib/policy/simulate/scenario";
import { currentPolicy } from "../policy/current";
import type { Services } from "../services";
import { observedDraft } from "./observed";
import { preview } from "./preview";

/** Ways to see what a policy would do. None of them stores anything. */
export function rehearsalRoutes(services: Services): void {
  const { route, ledger } = services;
  const maxBytes = LIMITS.policyBytes;

  route({ method: "POST", url: "/v1/policy/try", needs: "read", body: TryCall, maxBytes }, async ({ body }) => {
    const policy = body.source === undefined ? (await currentPolicy(ledger)).policy : await loadPolicy(body.source);
    return tryCall(policy, body, ledger.nowMs());
  });

  route({ method: "POST", url: "/v1/policy/preview", needs: "policy:write", body: Draft, maxBytes }, async ({ body }) =>
    preview(services, (await currentPolicy(ledger)).policy, await loadPolicy(body.source)),
  );

  route({ method: "GET", url: "/v1/policy/observed", needs: "policy:write", query: ObservedQuery }, ({ query }) =>
    observedDraft(services, query.agent),
  );
}
