import type { Shape } from "../answers.js";
import type { Channel } from "../channel.js";
import { isObject } from "../json.js";

/** A task's channel, and the signal that it was started with. */
export interface Link {
  channel: Channel;
  signal?: AbortSignal;
}

export interface Page<Item> {
  items: Item[];
  nextCursor?: string | null;
}

export const having =
  <Answer>(...keys: (keyof Answer & string)[]): Shape<Answer> =>
  (answer): answer is Answer =>
    isObject(answer) && keys.every((key) => answer[key] !== undefined);

export const pageOf =
  <Item>(isItem: Shape<Item>): Shape<Page<Item>> =>
  (answer): answer is Page<Item> =>
    isObject(answer) && Array.isArray(answer.items) && answer.items.every(isItem);

export async function everyItem<Item>({ channel, signal }: Link, path: string, isItem: Shape<Item>): Promise<Item[]> {
  const items: Item[] = [];
  for (let query = ""; ;) {
    const page = await channel.asTask({ path: `${path}?limit=1000${query}`, expects: pageOf(isItem), signal });
    items.push(...page.items);
    if (!page.nextCursor) return items;
    query = `&cursor=${encodeURIComponent(page.nextCursor)}`;
  }
}

/** Runs `work` with a signal that fires with either one. */
export async function withSignal<Value>(
  { signal }: Link,
  own: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  const sources = [signal, own].filter((source) => source !== undefined);
  try {
    return await work(AbortSignal.any(sources));
  } catch (error) {
    // Asking each source also keeps it alive: Node may collect a timeout signal that only `any` refers to.
    for (const source of sources) source.throwIfAborted();
    throw error;
  }
}
