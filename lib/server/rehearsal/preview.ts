import { setImmediate } from "node:timers/promises";
import type { Report } from "@/lib/contracts/calls";
import type { JsonObject } from "@/lib/contracts/common";
import type { Preview } from "@/lib/contracts/policy-api";
import type { Policy } from "@/lib/policy/compile";
import type { Ruling } from "@/lib/policy/decide";
import { Totals } from "@/lib/policy/simulate/totals";
import { type Asked, SimulatedTree } from "@/lib/policy/simulate/tree";
import { unpack } from "../bodies";
import { readingEvents } from "../calls/evidence";
import { timeOfId } from "../ledger/ids";
import type { Services } from "../services";
import { type Happening, recentHistory } from "./history";

const SLICE_MS = 2;
const REFUSED = new Set(["denied", "rejected", "expired"]);

/** Judges each call under one policy, while what came of every call stays as it was. */
class Rerun {
  private readonly totals = new Totals();
  private readonly trees = new Map<string, SimulatedTree>();
  private readonly asked = new Map<string, Asked>();

  constructor(private readonly policy: Policy) {}

  take(happening: Happening): Ruling | undefined {
    const tree = this.trees.get(happening.rootId) ?? new SimulatedTree(this.policy, this.totals);
    this.trees.set(happening.rootId, tree);
    const nowMs = timeOfId(happening.id);
    if (happening.kind === "asked") {
      const { id, tool, args, state, quorum } = happening.call;
      const asked = tree.ask(id, happening.task, { tool, args: unpack<JsonObject>(args) }, nowMs);
      this.asked.set(id, asked);
      if (state === "running" && quorum === null) tree.start(asked, nowMs, { approved: false });
      else if (REFUSED.has(state) && asked.ruling.verdict !== "allow") tree.refuse(asked);
      return asked.ruling;
    }
    if (happening.kind === "message" && happening.message.kind === "read") {
      for (const event of readingEvents(happening.id, unpack(happening.message.text))) tree.see(event);
    } else if (happening.kind === "message") {
      const text = unpack<string>(happening.message.text);
      if (happening.message.kind === "delegated") tree.delegate(text);
      else tree.say(text);
    } else if (happening.kind === "approved") {
      const asked = this.asked.get(happening.callId);
      if (asked) tree.start(asked, nowMs, { approved: true });
    } else {
      const asked = this.asked.get(happening.outcome.callId);
      if (asked) tree.finish(asked, unpack<Report>(happening.outcome.report));
    }
    return undefined;
  }
}

/** Both policies judge afresh, so that every difference is the draft's doing and none is an earlier edit's. */
export async function preview(services: Services, inForce: Policy, draft: Policy): Promise<Preview> {
  const { happenings, leftOut } = await recentHistory(services);
  const [present, drafted] = [new Rerun(inForce), new Rerun(draft)];
  const changes: Preview["changes"] = [];
  let compared = 0;
  let sliceStart = performance.now();
  for (const happening of happenings) {
    const [before, after] = [present.take(happening), drafted.take(happening)];
    if (happening.kind === "asked" && before && after) {
      compared++;
      const { id, rootId, agent, tool } = happening.call;
      if (before.verdict !== after.verdict || before.quorum !== after.quorum) {
        changes.push({
          callId: id,
          rootTaskId: rootId,
          agent,
          tool,
          before: { verdict: before.verdict, reason: before.reason },
          after: { verdict: after.verdict, reason: after.reason },
        });
      }
    }
    if (performance.now() - sliceStart < SLICE_MS) continue;
    await setImmediate();
    sliceStart = performance.now();
  }
  return { compared, changes: changes.reverse(), leftOut };
}
