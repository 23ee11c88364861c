import { isJsonObject, type Json, type JsonObject } from "@/lib/contracts/common";
import { didYouMean } from "../suggest";
import { clip, type ReportSetting } from "./check";
import { compilePattern } from "./schema-pattern";

const HOLDS_SCHEMAS =
  /^(?:items|prefixItems|additionalItems|contains|additionalProperties|propertyNames|not|if|then|else|allOf|anyOf|oneOf|unevaluatedItems|unevaluatedProperties)$/;
const NAMES_SCHEMAS = /^(?:properties|patternProperties|definitions|\$defs|dependencies|dependentSchemas)$/;
const LIMITING = (
  "type enum const pattern required properties additionalProperties items minimum maximum exclusiveMinimum " +
  "exclusiveMaximum multipleOf minLength maxLength minItems maxItems uniqueItems minProperties maxProperties"
).split(" ");
/** Keywords that limit nothing, and are near enough to one that does to be taken for a slip. */
const ANNOTATING = /^(?:title|hint|x-.*)$/;

type Path = (string | number)[];

export function forEachSchema(schema: Json, visit: (schema: JsonObject, path: Path) => void, path: Path = []): void {
  if (Array.isArray(schema)) schema.forEach((each, index) => forEachSchema(each, visit, [...path, index]));
  if (!isJsonObject(schema)) return;
  visit(schema, path);
  for (const [keyword, value] of Object.entries(schema)) {
    if (HOLDS_SCHEMAS.test(keyword)) forEachSchema(value, visit, [...path, keyword]);
    if (!NAMES_SCHEMAS.test(keyword) || !isJsonObject(value)) continue;
    for (const [name, each] of Object.entries(value)) forEachSchema(each, visit, [...path, keyword, name]);
  }
}

/** Reports what a valid schema may still get wrong: a slip that would be ignored, or a pattern that could stall. */
export function reviewSchema(root: JsonObject, isKeyword: (name: string) => boolean, report: ReportSetting): void {
  function reviewPattern(pattern: string, path: Path): void {
    try {
      compilePattern(pattern);
    } catch (error) {
      report(path, `must be a pattern that RE2 can match in linear time (${clip((error as Error).message, 200)})`);
    }
  }

  forEachSchema(root, (schema, path) => {
    for (const keyword of Object.keys(schema)) {
      const hint = isKeyword(keyword) || ANNOTATING.test(keyword) ? "" : didYouMean(keyword, LIMITING);
      if (hint) report([...path, keyword], `is not a JSON Schema keyword${hint}`);
    }
    if (schema.$async) report([...path, "$async"], "is not supported");
    if (typeof schema.pattern === "string") reviewPattern(schema.pattern, [...path, "pattern"]);
    for (const pattern of Object.keys(schema.patternProperties ?? {})) {
      reviewPattern(pattern, [...path, "patternProperties", pattern]);
    }
  });
}
