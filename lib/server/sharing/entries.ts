import type { Objection } from "@/lib/policy/sharing";

interface OfTask {
  tree: string;
  task: string;
}

interface OfKey {
  region: string;
  key: string;
}

export type RefusalCause = Objection["cause"] | "pair" | "limit" | "stale";

/** `before`, `after`, `text` and `reading` are digests of bodies. `by` is a person's id. */
export type SharingEntry =
  | ({ type: "context.written"; change: string; version: number; before?: string; after: string } & OfKey &
      ((OfTask & { agent: string }) | { tree: string; by: string }))
  | ({ type: "context.refused"; agent: string; cause: RefusalCause } & OfTask & OfKey)
  | ({ type: "context.read"; version: number; reading: string } & OfTask & OfKey)
  | ({ type: "message.sent"; message: string; agent: string; to: string; text: string } & OfTask)
  | ({ type: "message.refused"; agent: string; to: string; cause: RefusalCause } & OfTask)
  | ({ type: "message.read"; message: string; reading: string } & OfTask)
  | ({ type: "message.acknowledged"; message: string } & OfTask);
