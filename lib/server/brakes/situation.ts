import { stringify } from "safe-stable-stringify";
import type { NewHalt, Reserve } from "@/lib/contracts/brakes";
import { checkStop } from "@/lib/policy/brakes/stops";
import { type Gauge, type Gauges, haltKey, type Situation } from "@/lib/policy/brakes/types";
import type { Objection } from "@/lib/policy/types";
import { ApiError } from "../http/problem";
import type { TaskCaller } from "../http/credentials";
import { inOrder, type Source } from "../ledger/memory";
import { table } from "../ledger/table";
import type { Turn } from "../ledger/turn";
import { sign } from "../secret";
import { lineOf, requireOpen, taskOfToken } from "../tasks/standing";
import type { KnownTask } from "../tasks/store";

const GAUGES = table<{ key: string; value: unknown }>("Gauge", { key: "text", value: "jsonb" })("key", ["value"]);

export const gauges: Source<unknown> = {
  async load(client, keys) {
    const { rows } = await client.query<{ key: string; value: unknown }>('SELECT * FROM "Gauge" WHERE key = ANY ($1)', [
      keys,
    ]);
    return inOrder(keys, rows, ({ key }) => key).map((row) => row?.value ?? null);
  },
  extraBytes: (value) => ((value as { steps?: unknown[] } | null)?.steps?.length ?? 0) * 200,
};

export class TurnGauges implements Gauges {
  constructor(private readonly turn: Turn) {}

  get<Value>(key: Gauge<Value>): Value | null {
    return this.turn.get(gauges, key) as Value | null;
  }

  set<Value>(key: Gauge<Value>, value: Value | null): void {
    this.turn.upsert(GAUGES, { key, value });
    this.turn.set(gauges, key, value);
  }
}

/** Halts change only through `ledger.transact`, which empties every node's memory. */
const halts: Source<ReadonlySet<string>> = {
  async load(client) {
    const { rows } = await client.query<{ scope: NewHalt["scope"]; target: string }>(
      'SELECT scope, target FROM "Halt" WHERE "liftedAt" IS NULL',
    );
    return [new Set(rows.map(({ scope, target }) => haltKey(scope, target)))];
  },
};

export function situationOf(turn: Turn, task: KnownTask, reserve?: Reserve): Situation {
  return {
    nowMs: turn.nowMs,
    rootId: task.rootId,
    agent: task.agent,
    line: lineOf(turn, task),
    halts: turn.get(halts, ""),
    gauges: new TurnGauges(turn),
    fingerprint: (value) => sign(turn.keys.args, `step ${stringify(value)}`).slice(0, 22),
    reserve,
  };
}

export const stopOf = (turn: Turn, task: KnownTask, tool?: string): Objection | undefined =>
  checkStop(situationOf(turn, task), tool);

export function requireUnstopped(turn: Turn, task: KnownTask): KnownTask {
  const stop = stopOf(turn, task);
  if (stop) throw new ApiError(403, stop.agentMessage);
  return task;
}

/** For whatever else a task does beside calls: it is refused once the task has ended, or is halted or vetoed. */
export const activeTask = (turn: Turn, caller: TaskCaller): KnownTask =>
  requireUnstopped(turn, requireOpen(turn, taskOfToken(turn, caller)));
