import { Ajv, type ErrorObject, type Options, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { LRUCache } from "lru-cache";
import { stringify } from "safe-stable-stringify";
import type { Json, JsonObject } from "@/lib/contracts/common";
import { clip, Refusal, type ReportSetting } from "./check";
import { compilePattern } from "./schema-pattern";
import { forEachSchema, reviewSchema } from "./schema-review";

interface Mismatch {
  at: string;
  value?: Json;
  refusal: Refusal;
}
type SchemaCheck = (args: JsonObject) => Mismatch | undefined;
type Draft = typeof Ajv | typeof Ajv2019 | typeof Ajv2020;

const MAX_REFERENCES_FOLLOWED = 200_000;
const DRAFTS: [RegExp, Draft][] = [
  [/2020-12/, Ajv2020],
  [/2019-09/, Ajv2019],
  [/draft-0[467]/, Ajv],
];
/** The meta-schema does not catch every wrong use of these; only compiling does. */
const NEEDS_COMPILING = /^(?:\$(?!schema|comment)\w+|id|nullable)$/;

const regExp = Object.assign((pattern: string) => ({ test: compilePattern(pattern), toString: () => pattern }), {
  code: "re2",
});
const OPTIONS: Options = { strict: false, logger: false, validateFormats: false, code: { optimize: false } };

const reviewers = new Map<Draft, InstanceType<Draft>>();
/** By the schema's text, so that saving a policy compiles only the schemas that changed. */
const validators = new LRUCache<string, ValidateFunction>({ max: 2000 });
let referencesLeft = 0;

function reviewerOf(draft: Draft): InstanceType<Draft> {
  const reviewer = reviewers.get(draft) ?? new draft(OPTIONS);
  reviewers.set(draft, reviewer);
  return reviewer;
}

function build(draft: Draft, schema: JsonObject): ValidateFunction {
  const ajv = new draft({
    ...OPTIONS,
    meta: false,
    validateSchema: false,
    ownProperties: true,
    verbose: true,
    multipleOfPrecision: 6,
    code: { optimize: false, regExp },
  });
  // Ajv's own compares every pair of items.
  ajv.removeKeyword("uniqueItems").addKeyword({
    keyword: "uniqueItems",
    type: "array",
    error: { message: "must not repeat an item" },
    validate: (unique: boolean, items: Json[]) =>
      !unique || new Set(items.map((item) => stringify(item))).size === items.length,
    errors: false,
  });
  // Alternatives that refer back to themselves double the work at each level of the arguments.
  ajv.addKeyword({
    keyword: "x-counted",
    before: "$ref",
    errors: false,
    validate: () => {
      if (--referencesLeft < 0) throw new RangeError("too many references");
      return true;
    },
  });
  const counted = structuredClone(schema);
  forEachSchema(counted, (each) => {
    if (each.$ref ?? each.$dynamicRef ?? each.$recursiveRef) each["x-counted"] = true;
  });
  return ajv.compile(counted);
}

const stepsOf = (pointer: string): string[] =>
  pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));

function mismatchOf({ instancePath, keyword, params, message = "", data, schema }: ErrorObject): Mismatch {
  const { missingProperty, additionalProperty, unevaluatedProperty } = params as Record<string, string | undefined>;
  const extra = additionalProperty ?? unevaluatedProperty;
  const key = missingProperty ?? extra;
  const steps = [...stepsOf(instancePath), ...(key === undefined ? [] : [key])];
  const at = steps.map((step, index) => (/^\d+$/.test(step) ? `[${step}]` : index ? `.${step}` : step)).join("");
  if (missingProperty !== undefined) return { at, refusal: new Refusal("is missing", "Send it.") };
  if (extra !== undefined) return { at, refusal: new Refusal("is not in the tool's schema", "Leave it out.") };
  const listing = /^(?:enum|const|pattern)$/.test(keyword);
  const problem = `does not fit the tool's schema: it ${keyword === "pattern" ? "must match the pattern" : clip(message, 200)}`;
  const allowed = listing ? [schema].flat().map((each) => JSON.stringify(each)) : undefined;
  return { at, value: data as Json, refusal: new Refusal(problem, "Correct it.", allowed) };
}

export function compileSchema(document: JsonObject, report: ReportSetting): SchemaCheck {
  const { $schema, ...schema } = document;
  // MCP takes 2020-12 for granted, but many servers that name no draft write draft-07.
  const named = DRAFTS.filter(([name]) => $schema === undefined || name.test(JSON.stringify($schema))).map(
    ([, each]) => each,
  );
  const draft = named.find((each) => reviewerOf(each).validateSchema(schema) === true);
  if (!draft) {
    const fault = named[0] && reviewerOf(named[0]).errors?.[0];
    const allowed = (fault?.params.allowedValues as string[] | undefined)?.join(", ");
    if (fault) report(stepsOf(fault.instancePath), `${fault.message}${allowed ? `: ${allowed}` : ""}`);
    else report(["$schema"], "must name draft-07, 2019-09 or 2020-12");
    return () => ({ at: "", refusal: new Refusal("has no valid schema", "Do without this tool.") });
  }

  let validate: ValidateFunction | undefined;
  const load = (): ValidateFunction => {
    const text = JSON.stringify(document);
    const built = validators.get(text) ?? build(draft, schema);
    validators.set(text, built);
    return built;
  };

  // Compiling takes milliseconds, so a schema that is sure to compile waits for its first call.
  let [faulty, doubtful] = [false, false];
  reviewSchema(
    schema,
    (name) => name in reviewerOf(draft).RULES.keywords,
    (path, message) => {
      faulty = true;
      report(path, message);
    },
  );
  forEachSchema(schema, (each) => {
    doubtful ||=
      Object.keys(each).some((keyword) => NEEDS_COMPILING.test(keyword)) ||
      (each.enum as Json[] | undefined)?.length === 0;
  });
  try {
    if (doubtful && !faulty) validate = load();
  } catch (error) {
    report([], `cannot be used: ${clip((error as Error).message, 200)}`);
  }

  return (args) => {
    validate ??= load();
    referencesLeft = MAX_REFERENCES_FOLLOWED;
    // The last error is the outermost: after an anyOf, those before it are of its branches.
    return validate(args) ? undefined : mismatchOf(validate.errors?.at(-1) as ErrorObject);
  };
}
