import type { Policy } from "@/lib/policy/compile";
import { loadPolicy, PolicyError } from "@/lib/policy/load";
import { BAD_INPUT, Failure } from "./failure";
import { formatFaults } from "./faults";
import { readTextFile } from "./files";

/** A faulty policy ends the command with `exitStatus`, and with each fault at its line. */
export async function loadPolicyFile(file: string, exitStatus: number = BAD_INPUT): Promise<Policy> {
  const source = await readTextFile(file);
  try {
    return await loadPolicy(source);
  } catch (error) {
    throw error instanceof PolicyError ? new Failure(formatFaults(file, error.faults), exitStatus) : error;
  }
}
