import { policyJsonSchema } from "@/lib/contracts/policy";
import { CHECK_FAILED } from "./failure";
import { loadPolicyFile } from "./policy-file";
import { print } from "./terminal";

const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? "" : "s"}`;

export async function checkPolicy(file: string): Promise<void> {
  const { tools, agents } = await loadPolicyFile(file, CHECK_FAILED);
  print(`${file} is valid: ${count(tools.size, "tool")}, ${count(agents.size, "agent")}.`);
}

export function printSchema(): void {
  print(JSON.stringify(policyJsonSchema(), null, 2));
}
