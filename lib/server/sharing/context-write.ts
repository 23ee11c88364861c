import type { ContextEntry } from "@/lib/contracts/sharing";
import { objectToWrite } from "@/lib/policy/sharing";
import type { Body } from "../bodies";
import { activeTask } from "../brakes/situation";
import type { TaskCaller } from "../http/credentials";
import { ApiError } from "../http/problem";
import type { Turn } from "../ledger/turn";
import { policyOf } from "../policy/current";
import { taskById } from "../tasks/standing";
import { initialAt } from "./context-read";
import { authorOf, type Latest, latestAt, type Place, putChange, versions } from "./context-store";
import type { RefusalCause } from "./entries";
import { spend } from "./limits";
import { madeBefore, noteMade, type Retry } from "./once";
import type { Precondition } from "./precondition";
import { warn } from "./refuse";

export interface ContextWrite extends Place {
  value: Body;
  precondition: Precondition;
}

type Written = Pick<ContextEntry, "version" | "author">;
type Writer = { agent: string; task: string } | { by: string };

interface Refusal {
  status: number;
  cause: RefusalCause;
  message: string;
}

function refusalOf(turn: Turn, agent: string | null, write: ContextWrite, last: Latest | null): Refusal | undefined {
  const { region, key, precondition } = write;
  const objection = objectToWrite(policyOf(turn).policy.sharing, { agent, region, key, owner: last?.owner });
  if (objection) return { status: 403, ...objection };
  const version = last?.version ?? (initialAt(turn, write) === undefined ? undefined : 0);
  if (precondition(version)) return undefined;
  const state = version === undefined ? "has no value" : `is at version ${version}`;
  return { status: 412, cause: "stale", message: `${region}/${key} ${state}. Read it again before you write.` };
}

function commit(turn: Turn, rootId: string, writer: Writer, write: ContextWrite, last: Latest | null): Latest {
  const { region, key, value } = write;
  const initial = last ? undefined : initialAt(turn, write);
  const start = initial === undefined ? undefined : turn.bodies.packWhole(initial);
  const before = last ? { bytes: last.after, digest: last.afterDigest } : start;
  const { agent = null, task = null, by = null } = writer as Partial<Record<"agent" | "task" | "by", string>>;
  const [id, version] = [turn.newId(), (last?.version ?? 0) + 1];
  const change = {
    id,
    rootId,
    region,
    key,
    version,
    agent,
    taskId: task,
    personId: by,
    owner: last ? last.owner : agent,
    after: value.bytes,
    afterDigest: value.digest,
    createdAt: turn.now,
  };
  putChange(turn, change, before?.bytes ?? null);
  const digests = { before: before?.digest, after: value.digest };
  turn.record({ type: "context.written", tree: rootId, ...writer, change: id, region, key, version, ...digests });
  return change;
}

export function writeAsAgent(turn: Turn, caller: TaskCaller, write: ContextWrite, retry?: Retry): Written | ApiError {
  const task = activeTask(turn, caller);
  const { agent, rootId } = task;
  const author = { kind: "agent", agent, taskId: task.id } as const;
  const earlier = madeBefore(turn, retry);
  if (earlier) return { version: turn.get(versions, earlier) as number, author };

  const refuse = ({ status, cause, message }: Refusal): ApiError => {
    const { region, key } = write;
    turn.record({ type: "context.refused", tree: rootId, task: task.id, agent, region, key, cause });
    // Losing a race is how compare-and-set works, and no reason to tell anyone.
    if (cause !== "stale") warn(turn, task, "context_refused", `${agent} tried to write ${region}/${key}. ${message}`);
    return new ApiError(status, message);
  };
  const [last = null] = latestAt(turn, rootId, [write]);
  const refusal = refusalOf(turn, agent, write, last);
  if (refusal) return refuse(refusal);
  const passed = spend(turn, task, write.value, last ? 0 : 1);
  if (passed) return refuse({ status: 409, cause: "limit", message: passed });

  const { id, version } = commit(turn, rootId, { agent, task: task.id }, write, last);
  noteMade(turn, retry, id);
  return { version, author };
}

/** A halted or vetoed tree can still be put right. An ended one is history. */
export function writeAsPerson(turn: Turn, personId: string, taskId: string, write: ContextWrite): Written {
  const root = taskById(turn, taskById(turn, taskId).rootId);
  if (root.endedAt) throw new ApiError(409, "This task has ended, so its context can no longer change.");
  const [last = null] = latestAt(turn, root.id, [write]);
  const refusal = refusalOf(turn, null, write, last);
  if (refusal) throw new ApiError(refusal.status, refusal.message);
  const change = commit(turn, root.id, { by: personId }, write, last);
  return { version: change.version, author: authorOf(change) };
}
