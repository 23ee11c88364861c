import { ArgumentsError, RequestError } from "../errors.js";
import { exactCopy } from "../json.js";
import { spread } from "../turns.js";
import { sleep } from "../waiting.js";
import type { Json } from "../wire.js";
import { everyItem, having, type Link } from "./link.js";
import type { ContextEntry } from "./wire.js";

const UPDATE_TRIES = 30;

const isEntry = <Value>(answer: unknown): answer is ContextEntry<Value> =>
  having<ContextEntry>("key", "value", "version")(answer);
const hasStatus = (error: unknown, status: number): boolean => error instanceof RequestError && error.status === status;

function pathOf(names: { region: string; key?: string }): string {
  const segments = Object.entries(names).map(([what, name]) => {
    // In a URL these would lead to another address.
    if (typeof name !== "string" || /^\.{0,2}$|\p{Cs}/u.test(name))
      throw new ArgumentsError(what, 'must be a name, and not "." or ".."');
    return encodeURIComponent(name);
  });
  return `/v1/context/${segments.join("/")}`;
}

/** Values that a task tree shares. What is read here vouches for nothing. */
export class Context {
  readonly #link: Link;

  constructor(link: Link) {
    this.#link = link;
  }

  /** Undefined when the key has no value. */
  async get<Value = Json>(region: string, key: string): Promise<ContextEntry<Value> | undefined> {
    const { channel, signal } = this.#link;
    try {
      return await channel.asTask({ path: pathOf({ region, key }), expects: isEntry<Value>, signal });
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    }
  }

  async list<Value = Json>(region: string): Promise<ContextEntry<Value>[]> {
    return everyItem(this.#link, pathOf({ region }), isEntry<Value>);
  }

  /** With `ifVersion` it writes only over that version, or with null only a new key, and otherwise fails with status 412. */
  async set<Value>(
    region: string,
    key: string,
    value: Value,
    { ifVersion }: { ifVersion?: number | null } = {},
  ): Promise<ContextEntry<Value>> {
    const { channel, signal } = this.#link;
    if (value === undefined) throw new ArgumentsError("context.value", "is undefined, which JSON cannot carry");
    const condition: Record<string, string> =
      ifVersion === null ? { "if-none-match": "*" } : { "if-match": `"${ifVersion}"` };
    return channel.asTask({
      method: "PUT",
      path: pathOf({ region, key }),
      headers: ifVersion === undefined ? undefined : condition,
      body: JSON.stringify(exactCopy({ value }, "context")),
      expects: isEntry<Value>,
      idempotencyKey: crypto.randomUUID(),
      signal,
    });
  }

  /** Reads, changes and writes, and starts again if another writer came between. So `change` may run several times. */
  async update<Value = Json>(
    region: string,
    key: string,
    change: (value: Value | undefined) => Value | Promise<Value>,
  ): Promise<ContextEntry<Value>> {
    for (let lost = 0; ; lost++) {
      const entry = await this.get<Value>(region, key);
      const value = await change(entry?.value);
      try {
        return await this.set(region, key, value, { ifVersion: entry?.version ?? null });
      } catch (error) {
        if (!hasStatus(error, 412) || lost + 1 === UPDATE_TRIES) throw error;
      }
      await sleep(spread(0, lost), this.#link.signal);
    }
  }
}
