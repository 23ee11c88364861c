import type { Sighting } from "@/lib/contracts/calls";
import { clip } from "../arguments/check";
import type { Objection } from "../types";
import type { Target } from "./targets";

const WHY = {
  unknown: "Neither the user, the application, the policy nor a trusted result gave it.",
  echoed: "A result gave it back only after a model had written it.",
  delegated: "It comes from a delegated goal, which a model wrote.",
  stranger: "The user gave it, but this agent serves the public.",
  binding: "A result gave it, which is not enough for a call that cannot be undone.",
  lifted: "It was lifted whole from text that an outsider may have written.",
} as const;

/** A target that nothing vouches for. */
export interface Doubt {
  target: Target;
  why: keyof typeof WHY;
  source?: Sighting;
}

const hold = (rule: string, message: string, forAgent: string): Objection => ({
  verdict: "hold",
  code: "unvouched",
  rule,
  message,
  agentMessage: `${forAgent} A reviewer must approve the call. Wait for the answer.`,
});

/** `more` counts the doubts that get no objection of their own. */
export function unvouched(tool: string, { target, why, source }: Doubt, more: number): Objection {
  const noun = { target: "value", link: "link", doubtful: "link", title: "title" }[target.role];
  const argument = clip(target.argument, 200);
  const fact = `Nothing vouches for the ${noun} "${clip(target.value.text, 200)}" in ${argument}.`;
  const seen = source ? ` It first appeared in a result of ${source.tool}.` : "";
  const rest = more > 0 ? ` The same goes for ${more} more in this call.` : "";
  return {
    ...hold(`tools.${tool}.${why === "lifted" ? "titles" : "targets"}`, `${fact} ${WHY[why]}${seen}${rest}`, fact),
    argument,
    value: clip(target.value.text, 2000),
    source,
  };
}

export function leak(tool: string, sensitiveTool: string): Objection {
  const message = `This task has used ${sensitiveTool}, which is sensitive, and anyone can read what ${tool} writes.`;
  return hold(`tools.${tool}.public`, message, `This task has read sensitive data, and ${tool} is public.`);
}

export function tooMuch(tool: string): Objection {
  const message =
    "This call has more targets, or the task more look-alike text, than the origin check will go through.";
  return hold(`tools.${tool}.targets`, message, message);
}
