import { z } from "zod";
import { JsonObject, Name } from "@/lib/contracts/common";
import { type Trial, TryCall } from "@/lib/contracts/policy-api";
import { REASON_CODES, VERDICTS } from "@/lib/contracts/words";

const Earlier = TryCall.shape.earlier.unwrap().element.extend({ approved: z.boolean().optional() });

/** One line of a file for `haltline policy test`. */
export const Case = TryCall.omit({ source: true }).extend({
  agent: Name.optional(),
  args: JsonObject.default({}),
  earlier: z.array(Earlier).default([]),
  at: z.iso.datetime({ offset: true, error: "must be a time with its zone, such as 2027-03-01T09:00:00Z" }).optional(),
  expect: z.enum([...VERDICTS, "not allow"]),
  reason: z.enum(REASON_CODES).optional(),
  rule: z.string().optional(),
  why: z.string().optional(),
  name: z.string().optional(),
});
export type Case = z.infer<typeof Case>;

export function meets({ verdict, reason }: Trial, expected: Case): boolean {
  return (
    (expected.expect === "not allow" ? verdict !== "allow" : verdict === expected.expect) &&
    (expected.reason ?? reason.code) === reason.code &&
    (expected.rule ?? reason.rule) === reason.rule
  );
}
