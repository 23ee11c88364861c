import { type ArgumentPath, parseArgumentPath } from "@/lib/policy/arguments/paths";
import type { Policy, Tool } from "@/lib/policy/compile";

/** The fields that a policy marks as secret. */
export interface Marked {
  paths?: readonly ArgumentPath[];
  /** Their last names, in lower case. These count within text and, where no paths are given, as keys at any depth. */
  names?: ReadonlySet<string>;
}

const pathsOf = (written: string[] = []): ArgumentPath[] =>
  written.map((path) => (parseArgumentPath(path.toLowerCase()) ?? []).filter((step) => step !== "[]"));

const namesOf = (paths: ArgumentPath[]): Set<string> =>
  new Set(paths.flatMap((path) => path.findLast((step) => step !== "*") ?? []));

const ofTools = new WeakMap<Tool, { args: Marked; report: Marked }>();

export function markedIn(tool: Tool | undefined): { args: Marked; report: Marked } | undefined {
  if (!tool?.document.secrets) return undefined;
  if (!ofTools.has(tool)) {
    const [args, result] = [pathsOf(tool.document.secrets.args), pathsOf(tool.document.secrets.result)];
    ofTools.set(tool, {
      args: { paths: args, names: namesOf(args) },
      report: { paths: result.map((path) => ["result", ...path]), names: namesOf([...args, ...result]) },
    });
  }
  return ofTools.get(tool);
}

const ofPolicies = new WeakMap<Policy, ReadonlySet<string>>();

/** For text that may quote any tool's call in any form, as a span or a model's output does. */
export function markedNames(policy: Policy): ReadonlySet<string> {
  const names =
    ofPolicies.get(policy) ??
    new Set([...policy.tools.values()].flatMap((tool) => [...(markedIn(tool)?.report.names ?? [])]));
  ofPolicies.set(policy, names);
  return names;
}
