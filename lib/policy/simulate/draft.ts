import type { Reason } from "@/lib/contracts/calls";
import type { JsonObject } from "@/lib/contracts/common";
import type { ObservedDraft, PolicyEdit } from "@/lib/contracts/policy-api";
import type { Verdict } from "@/lib/contracts/words";
import type { Policy } from "../compile";
import { editPolicy } from "../edit";
import { valuesIn } from "../origin/values";

/** A call that ran only because its agent was observed. */
export interface ObservedCall {
  tool: string;
  args?: JsonObject;
  wouldBe?: { verdict: Verdict; reason: Reason };
}

const MAX_TOOLS = 300;
/** YAML or JavaScript gives these keys a meaning of their own. */
const NO_NAME = new Set(["__proto__", "<<"]);
const READS = /^(?:get|list|search|find|read|lookup|describe|show|view|count)$/;
/** A word in a tool's name, or an argument, that says that it may do more than read. */
const DOES_MORE =
  /^(?:and|or|then|create|add|set|update|edit|write|replace|send|post|delete|remove|drop|reset|run|exec|execute|eval|sql|command|cmd|script|code|secrets?|passwords?|credentials?|tokens?|keys?)$/;

const wordsOf = (name: string): string[] =>
  name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/);

/** Never low: a name is the agent's own claim, and the observed run may have been hijacked. */
function entryFor(tool: string, calls: ObservedCall[]): { entry: JsonObject; note: string } {
  const args = calls.flatMap((call) => Object.entries(call.args ?? {}));
  const words = wordsOf(tool.split(/__|[./]/).at(-1) ?? tool);
  const mayDoMore = [...words, ...args.map(([name]) => name.toLowerCase())].some((word) => DOES_MORE.test(word));
  if (READS.test(words[0] ?? "") && !mayDoMore && !words.includes("query")) {
    const note = `Added ${tool} as a read at tier medium, going by its name. Check that it only reads.`;
    return { entry: { tier: "medium", effect: "read", targets: [] }, note };
  }
  const named = args.filter(
    ([name, value]) => /^[\w-]{1,100}$/.test(name) && valuesIn(value, "asked").some(({ kind }) => kind !== "text"),
  );
  const targets = [...new Set(named.map(([name]) => name))].slice(0, 20);
  const note = `Added ${tool} at tier high, so each call waits for a reviewer.`;
  if (targets.length === 0) return { entry: { tier: "high" }, note };
  return {
    entry: { tier: "high", targets },
    note: `${note} Before making it medium, check that it has no targets but ${targets.join(", ")}.`,
  };
}

function stillStopped(tool: string, calls: ObservedCall[]): string[] {
  const counts = new Map<string, number>();
  for (const { wouldBe } of calls) {
    if (!wouldBe || wouldBe.reason.code === "tool_unknown" || wouldBe.reason.code === "tool_not_allowed") continue;
    const fate = `${wouldBe.verdict === "hold" ? "held" : "denied"} by ${wouldBe.reason.rule ?? wouldBe.reason.code}`;
    counts.set(fate, (counts.get(fate) ?? 0) + 1);
  }
  return [...counts].map(
    ([fate, count]) =>
      `${count} ${count === 1 ? "call" : "calls"} to ${tool} would have been ${fate}. The draft leaves that as it is.`,
  );
}

/** Admits the tools that an agent used, and ends its observation. It loosens no tier, check or rule. */
export function draftFrom(source: string, policy: Policy, agent: string, calls: ObservedCall[]): ObservedDraft {
  const byTool = new Map<string, ObservedCall[]>();
  for (const call of calls)
    byTool
      .set(call.tool, byTool.get(call.tool) ?? [])
      .get(call.tool)
      ?.push(call);
  const edits: PolicyEdit[] = [];
  const notes: string[] = [];

  for (const [tool, itsCalls] of [...byTool].slice(0, MAX_TOOLS)) {
    if (NO_NAME.has(tool)) {
      notes.push(`Left out ${tool}, which cannot be a name in a policy.`);
      continue;
    }
    if (!policy.tools.has(tool)) {
      const { entry, note } = entryFor(tool, itsCalls);
      for (const [field, value] of Object.entries(entry))
        edits.push({ op: "set", path: ["tools", tool, field], value });
      notes.push(note);
    } else if (!policy.agents.get(agent)?.tools.has(tool)) {
      notes.push(`Gave ${agent} the tool ${tool}, which is tier ${policy.tools.get(tool)?.tier}.`);
    }
    edits.push({ op: "include", path: ["agents", agent, "tools"], value: tool });
    notes.push(...stillStopped(tool, itsCalls));
  }
  if (byTool.size > MAX_TOOLS) notes.push(`Left out ${byTool.size - MAX_TOOLS} more tools.`);
  if (policy.agents.get(agent)?.observeUntilMs) {
    edits.push({ op: "remove", path: ["agents", agent, "observeUntil"] });
    notes.push(`Ended observe mode for ${agent}.`);
  }
  return { source: editPolicy(source, edits), calls: calls.length, notes };
}
