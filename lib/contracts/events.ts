import type { CallView } from "./calls";
import type { Time } from "./common";

export type Topic = "policy" | "people" | "agents" | "brakes" | "alerts";

/** What the server sends over socket.io. Clients send nothing: every change goes through the API. */
export interface ServerEvents {
  /** Sent on connecting, and again whenever events may have been missed: fetch everything anew. */
  sync: (server: { now: Time }) => void;
  /** Calls that were held, got a vote, or left the inbox. Those in state `held` belong in it. */
  holds: (calls: CallView[]) => void;
  /** Root tasks whose trees changed, at most a few times a second. Null means too many to list. */
  trees: (rootTaskIds: string[] | null) => void;
  changed: (topic: Topic) => void;
}
