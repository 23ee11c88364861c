import type { ArgumentCheck } from "@/lib/contracts/argument-checks";
import type { Json, JsonObject } from "@/lib/contracts/common";
import type { ToolDocument } from "@/lib/contracts/policy";
import type { Objection, ReportFault } from "../types";
import { type Check, clip, type Flaw, type ReportSetting } from "./check";
import { parseArgumentPath, valuesAt } from "./paths";
import { compileValue } from "./value";

export type ArgumentChecks = (args: JsonObject) => readonly Objection[];

const MAX_OBJECTIONS_PER_CHECK = 5;
const MAX_VALUES = 10_000;
const MAX_SHOWN_LENGTH = 500;

const MISSING: Flaw = { problem: "is missing", advice: "Send it." };
const OPAQUE: Flaw = { problem: "is not an object, so what it holds cannot be checked", advice: "Send a JSON object." };
const TOO_MANY: Flaw = { problem: "holds too much to be checked", advice: "Send less in one call." };

async function compileCheck(check: ArgumentCheck, report: ReportSetting): Promise<Check> {
  switch (check.kind) {
    case undefined:
    case "value":
      return compileValue(check, report);
    default:
      report(["kind"], "is not supported yet");
      return () => OPAQUE;
  }
}

function objection(verdict: Objection["verdict"], rule: string, at: string, flaw: Flaw, value?: Json): Objection {
  const argument = clip(at, 200);
  const fact = `The argument ${argument} ${flaw.problem}.`;
  const allowed = flaw.allowed && (clip(flaw.allowed.slice(0, 100).join(", "), MAX_SHOWN_LENGTH) || "nothing");
  const next =
    verdict === "hold" ? "A reviewer must approve it: wait for the answer." : `${flaw.advice} Or tell the user.`;
  return {
    verdict,
    code: "argument",
    rule,
    argument,
    value:
      value === undefined ? value : clip(typeof value === "string" ? value : JSON.stringify(value), MAX_SHOWN_LENGTH),
    message: allowed ? `${fact} The policy allows: ${allowed}.` : fact,
    agentMessage: `${fact} ${next}`,
  };
}

async function compileArgument(
  place: string[],
  name: string,
  document: ArgumentCheck,
  report: ReportFault,
): Promise<ArgumentChecks> {
  const path = parseArgumentPath(name);
  if (!path) report(place, "is not an argument path, such as to, options.url or files[].path");
  const check = await compileCheck(document, (at, message) => report([...place, ...at], message));
  const object = objection.bind(null, document.otherwise ?? "deny", place.join("."));
  const walk = { keepLists: document.kind === "shell", anyCase: true };

  return (args) => {
    const values = valuesAt(args, path ?? [], walk);
    if (values.length === 0 && document.required) return [object(name, MISSING)];
    if (values.length > MAX_VALUES) return [object(name, TOO_MANY)];
    const objections: Objection[] = [];
    for (const { at, value, opaque } of values) {
      const flaw = opaque ? OPAQUE : check(value);
      if (flaw && objections.push(object(at, flaw, value)) === MAX_OBJECTIONS_PER_CHECK) break;
    }
    return objections;
  };
}

export async function compileArguments(
  tool: string,
  document: ToolDocument,
  report: ReportFault,
): Promise<ArgumentChecks> {
  const checks: ArgumentChecks[] = [];
  for (const [name, check] of Object.entries(document.args ?? {})) {
    checks.push(await compileArgument(["tools", tool, "args", name], name, check, report));
  }
  if (document.schema) report(["tools", tool, "schema"], "is not supported yet");
  return (args) => checks.flatMap((check) => check(args));
}
