import type { Json, Page } from "@/lib/contracts/common";
import type { ContextEntry, ContextEntryView } from "@/lib/contracts/sharing";
import { unpack } from "../bodies";
import { activeTask } from "../brakes/situation";
import type { TaskCaller } from "../http/credentials";
import { ApiError } from "../http/problem";
import type { Turn } from "../ledger/turn";
import { policyOf } from "../policy/current";
import type { Services } from "../services";
import { taskById } from "../tasks/standing";
import type { KnownTask } from "../tasks/store";
import { authorOf, type Latest, latestAt, listPlaces, type Place } from "./context-store";
import { namesOfAuthors } from "./events";
import { noteReading } from "./once";

interface Paging {
  limit: number;
  cursor?: string;
}

export const initialAt = (turn: Turn, { region, key }: Place): Json | undefined =>
  policyOf(turn).policy.sharing.regions.get(region)?.initial.get(key);

function entriesAt(turn: Turn, rootId: string, places: Place[]): { entry: ContextEntry; change: Latest | null }[] {
  return latestAt(turn, rootId, places).flatMap((change, index) => {
    const { region, key } = places[index] as Place;
    const value = change ? turn.bodies.unpackWhole<Json>(change.after) : initialAt(turn, { region, key });
    if (value === undefined) return [];
    return [{ entry: { region, key, value, version: change?.version ?? 0, author: authorOf(change) }, change }];
  });
}

function readerOf(turn: Turn, caller: TaskCaller, region: string): KnownTask {
  const task = activeTask(turn, caller);
  if (policyOf(turn).policy.sharing.may(task.agent, "read", region)) return task;
  throw new ApiError(403, `The policy does not let ${task.agent} read the region ${region}.`);
}

/** Keys without a value are left out. */
export function readContext(turn: Turn, caller: TaskCaller, region: string, keys: string[]): ContextEntry[] {
  const task = readerOf(turn, caller, region);
  const places = keys.map((key) => ({ region, key }));
  return entriesAt(turn, task.rootId, places).map(({ entry, change }) => {
    const { key, value, version } = entry;
    const identity = change?.id ?? JSON.stringify([region, key, value]);
    const reading = noteReading(turn, task, identity, `context ${region}/${key}`, value);
    if (reading) turn.record({ type: "context.read", tree: task.rootId, task: task.id, region, key, version, reading });
    return entry;
  });
}

export async function readRegion(
  { ledger, pool }: Services,
  caller: TaskCaller,
  region: string,
  { limit, cursor = "" }: Paging,
): Promise<Page<ContextEntry>> {
  const [task, { policy }] = await ledger.run((turn) => [readerOf(turn, caller, region), policyOf(turn)] as const);
  const { items, nextCursor } = await listPlaces(pool, policy.sharing, task.rootId, {
    region,
    after: { region, key: cursor },
    limit,
    cursorOf: ({ key }) => key,
  });
  const keys = items.map(({ key }) => key);
  return { items: await ledger.run((turn) => readContext(turn, caller, region, keys)), nextCursor };
}

/** The whole context of the tree that a task belongs to, for a person. */
export async function showContext(
  { ledger, pool, prisma, bodies }: Services,
  taskId: string,
  { limit, cursor = "" }: Paging,
): Promise<Page<ContextEntryView>> {
  const [{ rootId }, { policy }] = await ledger.run((turn) => [taskById(turn, taskId), policyOf(turn)] as const);
  const [region = "", key = ""] = Buffer.from(cursor, "base64url").toString().replaceAll("\0", "").split("\n");
  const { items: places, nextCursor } = await listPlaces(pool, policy.sharing, rootId, {
    after: { region, key },
    limit,
    cursorOf: ({ region, key }) => Buffer.from(`${region}\n${key}`).toString("base64url"),
  });
  const found = await ledger.run((turn) => entriesAt(turn, rootId, places));
  const nameOf = await namesOfAuthors(
    prisma,
    found.map(({ entry }) => entry.author),
  );
  const items = found.map(({ entry, change }) => {
    const settings = policy.sharing.regions.get(entry.region);
    const value = unpack<Json>(change?.after ?? bodies.pack(entry.value).bytes);
    return {
      ...entry,
      value,
      masked: JSON.stringify(value) !== JSON.stringify(entry.value),
      by: nameOf(entry.author),
      at: change?.createdAt.toISOString() ?? null,
      personOnly: settings?.personOnly.has(entry.key) ?? false,
      appendOnly: settings?.appendOnly ?? false,
    };
  });
  return { items, nextCursor };
}
