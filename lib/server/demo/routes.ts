import type { NewKey } from "@/lib/contracts/agents";
import { startDemo } from "@/lib/demo/agent";
import { DEMO_AGENT, demoEdits } from "@/lib/demo/policy";
import { createKey, revokeKey } from "../agents/keys";
import type { StaffCaller } from "../http/credentials";
import { NoFields } from "../http/route";
import { logError } from "../log";
import { applyEdits } from "../policy/versions";
import type { Services } from "../services";
import { localUrl } from "../settings";

export function demoRoutes(services: Services): void {
  const { route, settings, closing } = services;

  async function admitDemo(by: StaffCaller): Promise<NewKey> {
    await applyEdits(services, by, demoEdits);
    return createKey(services, by, DEMO_AGENT);
  }

  route({ method: "POST", url: "/v1/demo/key", needs: "policy:write", body: NoFields }, ({ caller }) =>
    admitDemo(caller),
  );

  // The demo agent is an ordinary client of this server, with a key that lasts for its one run.
  route({ method: "POST", url: "/v1/demo", needs: "policy:write", body: NoFields }, async ({ caller, request }) => {
    const { id, key } = await admitDemo(caller);
    const starting = startDemo({ url: localUrl(settings.host, request.socket.localPort as number), key });
    starting
      .then(({ finished }) => finished)
      .finally(() => revokeKey(services, caller, DEMO_AGENT, id))
      .catch((error: unknown) => closing.aborted || logError("the demo", error));
    return { taskId: (await starting).taskId };
  });
}
