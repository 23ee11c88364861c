import { LRUCache } from "lru-cache";
import type { ClientBase } from "pg";
import type { Bodies } from "../bodies";

/** One kind of fact that decisions read by key. */
export interface Source<Value> {
  /** Gives the values in the order of the keys. A thing that does not exist is null. */
  load(client: ClientBase, keys: string[], nowMs: number, bodies: Bodies): Promise<Value[]>;
  /** Bytes beyond those of an ordinary small record. */
  extraBytes?(value: Value): number;
  /** Whether time alone has outdated the value. */
  isStale?(value: Value, nowMs: number): boolean;
}

export type AnySource = Source<unknown>;

const RECORD_BYTES = 500;
const BYTES_PER_SOURCE = 12_000_000;

/** What a node knows as of one head of the chain. It is a cache: forgetting any of it costs only a query. */
export class Memory {
  private readonly caches = new Map<AnySource, LRUCache<string, { value: unknown }>>();

  get(source: AnySource, key: string): unknown {
    return this.caches.get(source)?.get(key)?.value;
  }

  set(source: AnySource, key: string, value: unknown): void {
    let cache = this.caches.get(source);
    if (!cache) this.caches.set(source, (cache = new LRUCache({ maxSize: BYTES_PER_SOURCE })));
    cache.set(key, { value }, { size: RECORD_BYTES + (source.extraBytes?.(value) ?? 0) });
  }

  clear(): void {
    this.caches.clear();
  }
}

/** Lines rows up with the keys that they were fetched by. */
export function inOrder<Row>(keys: string[], rows: Row[], keyOf: (row: Row) => string): (Row | null)[] {
  const byKey = new Map(rows.map((row) => [keyOf(row), row]));
  return keys.map((key) => byKey.get(key) ?? null);
}
