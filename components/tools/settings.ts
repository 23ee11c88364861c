import type { Json } from "@/lib/contracts/common";
import type { ToolDocument } from "@/lib/contracts/policy";
import type { PolicyEdit } from "@/lib/contracts/policy-api";

/** The fields of a tool that the page changes, as typed. */
export type Settings = Record<"tier" | "maxAttempts" | "attemptWindow" | "timeout", string>;

const PATHS = {
  tier: ["tier"],
  maxAttempts: ["maxAttempts"],
  attemptWindow: ["attemptWindow"],
  timeout: ["approval", "timeout"],
};

export const settingsOf = (tool: ToolDocument): Settings => ({
  tier: tool.tier,
  maxAttempts: String(tool.maxAttempts ?? ""),
  attemptWindow: tool.attemptWindow ?? "",
  timeout: tool.approval?.timeout ?? "",
});

/** Edits for the changed fields only, so that another admin's change to the rest survives. */
export function editsFor(name: string, saved: Settings, typed: Settings): PolicyEdit[] {
  // A window means nothing without a cap, and goes with it.
  const wanted = saved.maxAttempts && !typed.maxAttempts ? { ...typed, attemptWindow: "" } : typed;
  return (Object.keys(PATHS) as (keyof Settings)[]).flatMap((field): PolicyEdit[] => {
    const [path, text] = [["tools", name, ...PATHS[field]], wanted[field].trim()];
    if (text === saved[field]) return [];
    const value: Json = field === "maxAttempts" && /^\d+$/.test(text) ? Number(text) : text;
    return [text ? { op: "set", path, value } : { op: "remove", path }];
  });
}
