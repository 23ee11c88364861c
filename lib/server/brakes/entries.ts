import type { Allowance } from "@/lib/policy/brakes/types";
import type { Actor } from "../ledger/entries";

export type BrakeEntry =
  | { type: "brake.halted"; by: Actor; halt: string; scope: string; target: string; note?: string }
  | { type: "brake.lifted"; by: Actor; halt: string }
  | { type: "brake.opened"; tree: string; tool: string; agent: string | null; until: Date }
  | { type: "brake.closed"; by: Actor; tool: string }
  | { type: "brake.careful"; agent: string }
  | { type: "brake.restored"; by: Actor; agent: string }
  | { type: "brake.toppedUp"; by: Actor; tree: string; budget: Allowance }
  | { type: "brake.vetoed"; by: string; tree: string; veto: string; confirmed: boolean; reason: string }
  | { type: "plan.adopted"; tree: string; task: string; plan: string; acceptedBy: string | null; calls: string };
