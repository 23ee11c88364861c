import type { Actor } from "../ledger/entries";

/** `body` and `report` are digests of bodies. `filter` is a keyed digest, as a search may name a person. */
export type TraceEntry =
  | { type: "turn.reported"; tree: string; task: string; turn: string; body: string }
  | { type: "call.strayed"; tree: string; task: string; call: string; report: string }
  | { type: "calls.exported"; by: Actor; format: string; filteredBy: string[]; filter: string };
