import type { PolicyEdit } from "@/lib/contracts/policy-api";
import { send } from "./request";

export const editPolicy = (edits: PolicyEdit[]): Promise<unknown> => send("PATCH", "/v1/policy", { edits });

export const grantTool = (agent: string, tool: string): PolicyEdit => ({
  op: "include",
  path: ["agents", agent, "tools"],
  value: tool,
});
