import type { z } from "zod";
import type { Fault } from "./common";

export type Path = readonly PropertyKey[];

export const formatPath = (path: Path): string =>
  path.map((part, index) => (typeof part === "number" ? `[${part}]` : `${index ? "." : ""}${String(part)}`)).join("");

export function describeFault({ path, message, line }: Fault): string {
  return `${line === undefined ? "" : `line ${line}: `}${path ? `${path}: ` : ""}${message}`;
}

/** For zod's `error` option: plain words for the faults that people make most. */
export function plainError(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return "is missing";
  if (issue.code === "invalid_value") return `must be one of ${issue.values.map(String).join(", ")}`;
  if (issue.code === "invalid_key") return `this name ${issue.issues[0]?.message ?? "is not valid"}`;
  if (issue.code !== "invalid_type") return undefined;
  const names: Record<string, string> = { array: "a list", record: "a map", object: "a map", string: "text" };
  return `must be ${names[issue.expected] ?? (issue.expected === "int" ? "a whole number" : `a ${issue.expected}`)}`;
}

export const UNKNOWN_FIELD = "is not a known field";

/** One entry for each fault, with an unknown field under its own path. */
export function listIssues(error: z.ZodError): { path: Path; message: string }[] {
  return error.issues.flatMap((issue) =>
    issue.code === "unrecognized_keys"
      ? issue.keys.map((key) => ({ path: [...issue.path, key], message: UNKNOWN_FIELD }))
      : [{ path: issue.path, message: issue.message }],
  );
}
