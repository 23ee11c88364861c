import { z } from "zod";
import { Json, label, Name, PageQuery, type Time } from "./common";

export const SHARING_LIMITS = {
  /** Of one value or one message, as JSON. */
  valueBytes: 256 * 1024,
  /** Keys that one agent creates in one tree. */
  keys: 10_000,
  /** All that one agent writes and sends in one tree. */
  totalBytes: 128 * 1024 * 1024,
  /** The least that a write or a message counts for, which bounds their number too. */
  leastBytes: 1024,
  /** Messages from one agent that another has not yet acknowledged, in one tree. */
  unacknowledged: 1000,
  waitSeconds: 60,
} as const;

/** A region or a key. Clients resolve "." and ".." in a URL, so those could never be reached. */
export const ContextName = label(100).refine((name) => name !== "." && name !== "..", 'must not be "." or ".."');

export const agentSharingFields = {
  context: z
    .strictObject({ read: z.array(ContextName).nullish(), write: z.array(ContextName).nullish() })
    .nullish()
    .describe("The regions of the shared context that it may read, and those that it may write."),
  sendsTo: z.array(Name).nullish().describe("The agents that it may send messages to, within a task tree."),
};

const RegionDocument = z.strictObject({
  initial: z.record(ContextName, z.json()).nullish().describe("The values that every task tree starts with."),
  personOnly: z.array(ContextName).nullish().describe("Keys that only a person may set or change."),
  appendOnly: z.boolean().optional().describe("Keys can be added, and never changed."),
  anyWriter: z.boolean().optional().describe("An agent may change a key that someone else wrote first."),
});

export const policySharingFields = {
  context: z
    .record(ContextName, RegionDocument.nullable())
    .nullish()
    .describe("Settings for regions of the shared context. A region that needs none need not be listed."),
};

const Value = Json.refine((value) => value !== undefined, "is missing");

/** `If-Match: "VERSION"` writes only over that version, and `If-None-Match: *` only creates. Both fail with 412. */
export const PutContext = z.strictObject({ value: Value });

export const RegionQuery = PageQuery.extend({ cursor: ContextName.optional() });
export const TreeContextQuery = PageQuery.extend({ cursor: label(1000).optional() });

/** Set by the server. */
export type Author =
  { kind: "agent"; agent: string; taskId: string } | { kind: "person"; personId: string } | { kind: "policy" };

/** The ETag is the version in quotes. A starting value has version 0, and the first write makes 1. */
export interface ContextEntry {
  region: string;
  key: string;
  value: Json;
  version: number;
  author: Author;
}

/** An entry as a person sees it. */
export interface ContextEntryView extends ContextEntry {
  /** The agent's name, the person's address, or `policy`. */
  by: string;
  at: Time | null;
  /** The value holds a secret, which is shown as its fingerprint. */
  masked: boolean;
  personOnly: boolean;
  appendOnly: boolean;
}

export const SendMessage = z.strictObject({ to: Name, body: Value });
export type SendMessage = z.infer<typeof SendMessage>;

/** Without `cursor`, every message that is not acknowledged comes again. With it, only those after that id. */
export const InboxQuery = PageQuery.extend({
  wait: z.coerce.number().min(0).max(SHARING_LIMITS.waitSeconds).default(0),
});
export type InboxQuery = z.infer<typeof InboxQuery>;

export interface AgentMessage {
  id: string;
  /** Set by the server, from the sender's credential. */
  from: string;
  fromTaskId: string;
  to: string;
  body: Json;
  sentAt: Time;
}

/** A step of a trace. Secrets are masked. */
export type SharingEvent =
  | {
      kind: "context";
      id: string;
      at: Time;
      region: string;
      key: string;
      version: number;
      author: Author;
      by: string;
      /** Left out when the write created the key. */
      before?: Json;
      after: Json;
    }
  | ({ kind: "message"; at: Time; acknowledgedAt: Time | null } & AgentMessage);
