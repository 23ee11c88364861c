import type { z } from "zod";
import type { Fault } from "@/lib/contracts/common";
import { formatPath, listIssues, type Path, plainError } from "@/lib/contracts/faults";
import { LIMITS } from "@/lib/contracts/limits";
import { isDeeperThan } from "../origin/results";
import { parseYaml, PolicyError } from "../yaml";

interface Raw {
  value: unknown;
  lineOf: (path: Path) => number | undefined;
}

export interface Records<Value> {
  records: { line: number | undefined; value: Value }[];
  faults: Fault[];
}

const isRemark = (line: string): boolean => /^\s*(?:#|\/\/|$)/.test(line);

function fromLines(lines: string[], faults: Fault[]): Raw[] {
  return lines.flatMap((text, index) => {
    try {
      return isRemark(text) ? [] : [{ value: JSON.parse(text) as unknown, lineOf: () => index + 1 }];
    } catch (error) {
      faults.push({ path: "", line: index + 1, message: `is not one whole JSON object: ${(error as Error).message}` });
      return [];
    }
  });
}

function fromYaml(source: string, faults: Fault[]): Raw[] {
  try {
    const yaml = parseYaml(source);
    if (!Array.isArray(yaml.value))
      return yaml.value == null ? [] : [{ value: yaml.value, lineOf: (path) => yaml.faultAt(path, "").line }];
    return yaml.value.map((value: unknown, index) => ({
      value,
      lineOf: (path) => yaml.faultAt([index, ...path], "").line,
    }));
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    faults.push(...error.faults);
    return [];
  }
}

/** Reads JSON Lines, or a list in YAML or JSON. */
export function readRecords<Value>(source: string, schema: z.ZodType<Value>): Records<Value> {
  const read: Records<Value> = { records: [], faults: [] };
  // A file that was pasted from a chat may keep its code fence.
  const lines = source.split(/\r\n?|\n/).map((line) => (/^```\w*$/.test(line) ? "" : line));
  const isJsonLines = /^\s*\{\s*"/.test(lines.find((line) => !isRemark(line)) ?? "");
  for (const { value, lineOf } of isJsonLines
    ? fromLines(lines, read.faults)
    : fromYaml(lines.join("\n"), read.faults)) {
    const parsed = schema.safeParse(value, { error: plainError });
    if (isDeeperThan(LIMITS.nesting, value)) {
      read.faults.push({ path: "", line: lineOf([]), message: `is nested more than ${LIMITS.nesting} levels deep` });
    } else if (parsed.success) read.records.push({ line: lineOf([]), value: parsed.data });
    else {
      for (const { path, message } of listIssues(parsed.error)) {
        read.faults.push({ path: formatPath(path), message, line: lineOf(path) });
      }
    }
  }
  return read;
}
