import type { JsonObject } from "@/lib/contracts/common";
import type { PolicyDocument } from "@/lib/contracts/policy";
import type { Call, Facts, Objection, ReportFault } from "../types";
import type { Effort } from "./corpus";
import type { Evidence } from "./evidence";
import { UNSPACED } from "./letters";
import { compileListed, type Listed } from "./listed";
import { type Doubt, leak, tooMuch, unvouched } from "./objections";
import { type Plan, planOf, reportFaults } from "./plan";
import { MAX_TARGETS, type Target, targetsOf } from "./targets";
import { valuesIn } from "./values";

export type OriginCheck = (call: Call, facts: Facts) => readonly Objection[];

const MAX_OBJECTIONS = 10;
const TITLE_WORDS = 3;
/** In characters searched. Only text built to defeat the index uses these up. */
const EFFORT = { call: 1_000_000, eachTarget: 20_000, passages: 400_000 };

const TITLE_WORD = new RegExp(String.raw`[${UNSPACED}]{1,2}|[\p{L}\p{N}][^\s${UNSPACED}]*`, "gu");
const hasSeveralWords = (title: string): boolean => (title.slice(0, 500).match(TITLE_WORD)?.length ?? 0) >= TITLE_WORDS;

const attributeKeys = new WeakMap<JsonObject, Set<string>>();

function keysOf(attributes: JsonObject): Set<string> {
  const keys = attributeKeys.get(attributes) ?? new Set(valuesIn(attributes, "given").map(({ key }) => key));
  attributeKeys.set(attributes, keys);
  return keys;
}

interface Inquiry {
  tool: string;
  plan: Plan;
  evidence: Evidence;
  /** By the policy or the application. */
  isGiven: Listed;
  servesPublic: boolean;
  effort: Effort;
}

function doubtAbout(
  target: Target,
  { tool, plan, evidence, isGiven, servesPublic, effort }: Inquiry,
): Doubt | undefined {
  const { role, value } = target;
  if (role === "title" && !hasSeveralWords(value.text)) return undefined;
  if (isGiven(value) || evidence.wasApproved(tool, target)) return undefined;
  const userSaidIt = evidence.userSaid(value, effort);
  if (userSaidIt && !servesPublic) return undefined;

  const inResults = evidence.fromResults(value, effort);
  if (role === "title") {
    const source = inResults === "vouched" ? undefined : evidence.liftedFrom(value.text, effort);
    return source && { target, why: "lifted", source };
  }
  if (inResults === "vouched") {
    const binds = plan.document.effect === "destroy" || plan.document.commits;
    return binds ? { target, why: "binding" } : undefined;
  }
  if (userSaidIt) return { target, why: "stranger" };
  if (role === "doubtful" && !evidence.hasShownSite(value, effort)) return undefined;
  return { target, why: inResults ?? "unknown" };
}

export function compileOrigin(document: PolicyDocument, report: ReportFault): OriginCheck {
  const listedForAll = compileListed(document.trusted ?? [], ["trusted"], report);
  const tools = new Map<string, { plan: Plan; listed: Listed }>();
  for (const [name, tool] of Object.entries(document.tools ?? {})) {
    reportFaults(name, tool, report);
    const listed = compileListed(tool.trusted ?? [], ["tools", name, "trusted"], report);
    tools.set(name, { plan: planOf(tool), listed });
  }
  const publicAgents = new Set(
    Object.entries(document.agents ?? {}).flatMap(([name, agent]) => (agent.servesPublic ? [name] : [])),
  );

  return ({ tool, args }, facts) => {
    const { plan, listed } = tools.get(tool) as { plan: Plan; listed: Listed };
    const targets = targetsOf(plan, args);
    if (targets.length === 0 && !plan.document.public) return [];
    const { agent, rootAgent, attributes } = facts.task;
    const servesPublic = publicAgents.has(rootAgent) || publicAgents.has(agent);
    const evidence = facts.evidence();
    if (!evidence.anyCallStarted && !servesPublic) return [];

    const effort = { left: EFFORT.call + EFFORT.eachTarget * targets.length };
    const isGiven: Listed = (value) => listedForAll(value) || listed(value) || keysOf(attributes).has(value.key);
    const inquiry = { tool, plan, evidence, isGiven, servesPublic, effort };
    const doubts = targets.flatMap((target) => doubtAbout(target, inquiry) ?? []);

    const passages = { left: EFFORT.passages };
    const objections = doubts.slice(0, MAX_OBJECTIONS).map((doubt, index) => {
      const source = doubt.source ?? evidence.firstSighting(doubt.target.value, passages);
      const isDelegated = doubt.why === "unknown" && !source && evidence.wasDelegated(doubt.target.value, passages);
      const more = index === MAX_OBJECTIONS - 1 ? doubts.length - MAX_OBJECTIONS : 0;
      return unvouched(tool, { ...doubt, source, why: isDelegated ? "delegated" : doubt.why }, more);
    });
    if (plan.document.public && evidence.sensitiveTool) objections.push(leak(tool, evidence.sensitiveTool));
    if (targets.length > MAX_TARGETS || effort.left < 0) objections.push(tooMuch(tool));
    return objections;
  };
}
