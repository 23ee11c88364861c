import type { AlertEvent, ChannelKind, Target } from "@/lib/contracts/alerts";
import type { Notice } from "../wording";

export interface Item {
  /** The same on every try. */
  id: string;
  event: AlertEvent;
  notice: Notice;
}

/** What the outbox must know of one kind of service. */
export interface Sender<Kind extends ChannelKind> {
  /** From the end of one send to the start of the next. An even pace keeps every window of a rate limit. */
  pauseMs: number;
  /** The most items in one message, and the most bytes of their text. */
  maxItems: number;
  maxBytes: number;
  /** Resolves only once the service has said that it took the message. */
  send: (target: Extract<Target, { kind: Kind }>, items: [Item, ...Item[]], signal: AbortSignal) => Promise<void>;
}

/** The service answered, and did not take the message. */
export class Refused extends Error {
  constructor(
    message: string,
    /** How long it wants to be left alone. */
    readonly waitMs = 0,
  ) {
    super(message);
  }
}
