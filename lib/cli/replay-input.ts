import type { z } from "zod";
import type { Policy } from "@/lib/policy/compile";
import { readRecords, type Records } from "@/lib/policy/simulate/records";
import { Failure } from "./failure";
import { formatFaults } from "./faults";
import { readTextFile } from "./files";

const SHOWN_FAULTS = 20;

/** A file with no records is refused, so that a check of nothing cannot pass. */
export async function readRecordsFile<Value>(
  file: string,
  schema: z.ZodType<Value>,
  noun: string,
): Promise<Records<Value>["records"]> {
  const { records, faults } = readRecords(await readTextFile(file), schema);
  if (faults.length > 0) {
    const shown = faults.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0)).slice(0, SHOWN_FAULTS);
    const rest = faults.length > SHOWN_FAULTS ? `\nand ${faults.length - SHOWN_FAULTS} more.` : "";
    throw new Failure(formatFaults(file, shown) + rest);
  }
  if (records.length === 0) throw new Failure(`${file} holds no ${noun}.`);
  return records;
}

/** The agent that a record names, or else the policy's only one. */
export function agentFor(policy: Policy, named: string | undefined, file: string, line: number | undefined): string {
  const [only, ...others] = policy.agents.keys();
  const agent = named ?? (others.length === 0 ? only : undefined);
  if (agent !== undefined) return agent;
  const message = `is missing, and the policy has ${only === undefined ? "no agent" : "more than one"}`;
  throw new Failure(formatFaults(file, [{ line, path: "agent", message }]));
}
