import { z } from "zod";
import { Budget } from "./brakes";
import { Name } from "./common";
import { Duration } from "./duration";
import { plainError } from "./faults";

const Share = z.number().min(0).max(1, "must be a share from 0 to 1, such as 0.9");
const Positive = z.number().positive().max(1e9);

/** `true` takes every default. Not a union, whose errors would not name a misspelt key. */
const switchable = <Schema extends z.ZodType>(settings: Schema): z.ZodType<z.output<Schema> | false> =>
  z
    .unknown()
    .transform((given, context): z.output<Schema> | false => {
      if (given === false) return false;
      const parsed = settings.safeParse(given === true ? {} : given, { error: plainError });
      for (const issue of parsed.error?.issues ?? []) context.issues.push({ ...issue, input: given } as never);
      return parsed.data ?? false;
    })
    .meta({ anyOf: [{ type: "boolean" }, z.toJSONSchema(settings, { io: "input", target: "openapi-3.0" })] });

const rateFields = {
  perSecond: Positive.optional(),
  perMinute: Positive.optional(),
  perHour: Positive.optional(),
  burst: z.int().min(1).optional().describe("Calls that may go at once. The default is one second's worth, or 1."),
};
const hasOnePeriod = (rate: { perSecond?: number; perMinute?: number; perHour?: number }): boolean =>
  [rate.perSecond, rate.perMinute, rate.perHour].filter(Boolean).length === 1;
const ONE_PERIOD = "needs exactly one of perSecond, perMinute and perHour";

const Rate = z.strictObject(rateFields).refine(hasOnePeriod, ONE_PERIOD);
export type Rate = z.infer<typeof Rate>;

export const toolBrakeFields = {
  rate: z
    .strictObject({
      ...rateFields,
      per: z
        .enum(["all", "agent", "task", "host"])
        .optional()
        .describe("What has a bucket of its own. The default is one for all."),
    })
    .refine(hasOnePeriod, ONE_PERIOD)
    .optional(),
  breaker: switchable(
    z.strictObject({
      failures: z.int().min(1).max(1000).optional().describe("429s, 5xxs or timeouts in a row. The default is 3."),
      cooldown: Duration.optional().describe("The default is 30s."),
    }),
  ).optional(),
  failsWhen: z.string().optional().describe("CEL over result and status. When true, the call failed as a 429 would."),
};

export const agentBrakeFields = {
  budget: Budget.optional().describe("For each task tree: the agent's tasks in it, and those below them."),
  dailyBudget: Budget.optional().describe("For all of the agent's own calls in a day, in UTC."),
  plan: z
    .strictObject({ acceptedBy: z.array(Name).min(1).describe('"person", or agents. Any one of them is enough.') })
    .optional()
    .describe("Calls outside an accepted plan are held."),
  audit: switchable(
    z.strictObject({
      successRate: Share.optional().describe("At least this. The default is 0.9."),
      abnormalShare: Share.optional().describe("Of statuses from 400 up, at most this. The default is 0.1."),
      completion: Share.optional().describe("Of the plan, when the task ends. The default is 0.9."),
      minSample: z.int().min(1).optional().describe("Results before the rates count. The default is 10."),
    }),
  ).optional(),
  auditor: switchable(
    z.strictObject({ confirm: z.boolean().optional().describe("Its veto needs a second auditor's.") }),
  ).optional(),
  careful: switchable(
    z.strictObject({
      after: z.int().min(1).max(100).optional().describe("Breaker trips within an hour. The default is 3."),
      lasts: Duration.optional().describe("The default is 1h."),
      rate: Rate.optional().describe("For all of its calls. The default is one a second."),
      tools: z.array(Name).optional().describe("The default is all but those of tier low that do more than read."),
    }),
  ).optional(),
};
