import { z } from "zod";
import { label } from "./common";

const Paths = z.array(label(500)).max(200);
const Values = z.array(z.union([label(2000), z.int()], "must be text or a whole number")).max(100_000);

export const toolOriginFields = {
  targets: Paths.optional().describe(
    "The arguments that say who or what is acted on. A medium tool must list them, or [].",
  ),
  vouches: Paths.optional().describe(
    'The result fields that the system of record sets, and no outsider. "." is a result that is a value or a list of values.',
  ),
  trusted: Values.optional().describe("Values that are always vouched for as targets of this tool."),
  titles: Paths.optional().describe(
    "The arguments that name what is made. The default is every argument called title or subject.",
  ),
  commits: z
    .boolean()
    .optional()
    .describe("The call binds the user, as a booking does, so no result vouches for its targets."),
  sensitive: z
    .boolean()
    .optional()
    .describe("Once a task has used this tool, its calls to medium tools marked public are held."),
  public: z.boolean().optional().describe("Anyone can read what this tool writes."),
};

export const agentOriginFields = {
  servesPublic: z.boolean().optional().describe("Its users are strangers, so their words vouch for nothing."),
};

export const policyOriginFields = {
  trusted: Values.nullish().describe(
    'Values that are always vouched for. "*@example.com" is every address there, and "https://example.com/*" every page.',
  ),
};
