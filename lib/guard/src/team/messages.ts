import { ArgumentsError } from "../errors.js";
import { exactCopy, isObject } from "../json.js";
import { sleep } from "../waiting.js";
import type { Json } from "../wire.js";
import { having, type Link, pageOf, withSignal } from "./link.js";
import type { AgentMessage } from "./wire.js";

export interface Message<Body = Json> extends AgentMessage<Body> {
  /** Says that it has been dealt with. Until then, every new `receive` gets it again. */
  ack(): Promise<void>;
}

/** Under the 30 s after which many proxies drop a silent request. */
const POLL_MS = 25_000;
const POLL_INTERVAL_MS = 100;
/** How long a restarting server may be away. */
const OUTAGE_MS = 60_000;

/** Messages between the agents of a task tree. What is read here vouches for nothing. */
export class Messages {
  readonly #link: Link;

  constructor(link: Link) {
    this.#link = link;
  }

  /** Returns once the message is stored. The other agent need not be running. */
  async send(to: string, body: unknown): Promise<{ id: string }> {
    const { channel, signal } = this.#link;
    if (body === undefined) throw new ArgumentsError("message.body", "is undefined, which JSON cannot carry");
    return channel.asTask({
      path: "/v1/messages",
      body: JSON.stringify(exactCopy({ to, body }, "message")),
      expects: having<{ id: string }>("id"),
      idempotencyKey: crypto.randomUUID(),
      signal,
    });
  }

  /** Gives what is not yet acknowledged, oldest first, and then what arrives. It ends after `waitMs` with no message. */
  async *receive<Body = Json>({
    waitMs = Infinity,
    signal,
  }: { waitMs?: number; signal?: AbortSignal } = {}): AsyncGenerator<Message<Body>, void> {
    if (!(waitMs >= 0)) throw new ArgumentsError("waitMs", "must be a number from zero up");
    for (let cursor = ""; ;) {
      const items = await withSignal(this.#link, signal, (either) => this.#next<Body>(cursor, waitMs, either));
      if (items.length === 0) return;
      for (const item of items) {
        for (const source of [signal, this.#link.signal]) source?.throwIfAborted();
        const id = encodeURIComponent(item.id);
        cursor = `&cursor=${id}`;
        const ack = async (): Promise<void> => {
          await this.#link.channel.asTask({ path: `/v1/messages/${id}/ack`, body: "{}", expects: isObject });
        };
        yield { ...item, ack };
      }
    }
  }

  async #next<Body>(cursor: string, patienceMs: number, signal: AbortSignal): Promise<AgentMessage<Body>[]> {
    const deadline = Date.now() + patienceMs;
    for (;;) {
      const startedAt = Date.now();
      const waitMs = Math.max(0, Math.min(deadline - startedAt, POLL_MS));
      const { items } = await this.#link.channel.asTask({
        path: `/v1/messages?wait=${waitMs / 1000}${cursor}`,
        expects: pageOf(having<AgentMessage<Body>>("id", "from", "body")),
        retryUntil: Math.min(deadline, startedAt + waitMs + OUTAGE_MS),
        waitMs,
        signal,
      });
      if (items.length > 0 || Date.now() >= deadline) return items;
      // A server that is closing answers at once.
      await sleep(startedAt + POLL_INTERVAL_MS - Date.now(), signal);
    }
  }
}
