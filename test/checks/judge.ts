import type { Json, JsonObject } from "@/lib/contracts/common";
import { loadPolicy, PolicyError } from "@/lib/policy/load";
import type { Objection } from "@/lib/policy/types";

/** The objections to a call of a tool that has these fields. */
export async function toolWith(fields: object): Promise<(args: JsonObject) => readonly Objection[]> {
  const policy = await loadPolicy(JSON.stringify({ tools: { tool: { tier: "low", ...fields } } }));
  return (args) => policy.tools.get("tool")?.checkArguments(args) ?? [];
}

/** Why a value fails the check, or nothing if it passes. */
export async function checkWith(check: object, name = "value"): Promise<(value: Json) => string | undefined> {
  const objections = await toolWith({ args: { [name]: check } });
  return (value) => objections({ [name]: value })[0]?.message;
}

/** Each fault of a policy, as "path: message". */
export async function faultsOf(policy: object): Promise<string[]> {
  try {
    await loadPolicy(JSON.stringify(policy));
    return [];
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    return error.faults.map(({ path, message }) => `${path}: ${message}`);
  }
}

export const faultsOfCheck = (check: object): Promise<string[]> =>
  faultsOf({ tools: { tool: { tier: "low", args: { value: check } } } });

/** One case a line, taken as written, but for ⏎ (a line break), ´ (a backtick) and ＄ (a dollar sign). */
export function lines({ raw }: TemplateStringsArray): string[] {
  const written = raw
    .join("")
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  return written.map((line) => line.replaceAll("⏎", "\n").replaceAll("´", "`").replaceAll("＄", "$"));
}
