import type { Actor } from "../ledger/entries";

export type AuditEntry =
  | { type: "audit.exported"; by: Actor }
  | { type: "audit.checked"; by: Actor; upTo: number; intact: boolean }
  | { type: "audit.reported"; by: Actor; from?: string; to?: string; ofTask?: string; ofUser: boolean }
  | { type: "secret.searched"; by: Actor; mask: string }
  /** Without `by`, retention did it. What is left of each body names `erasure`. */
  | { type: "task.erased"; by?: Actor; tree: string; erasure: string };
