import { createGuard, DeniedError, type Task, type TaskOptions } from "haltline-guard";
import type { NewKey } from "@/lib/contracts/agents";
import type { Server } from "./server";

export interface Asked {
  /** The arguments of each run of the tool. */
  runs: object[];
  /** "ran", or the denial's code and message. */
  outcome: Promise<string>;
  /** The call's id, if it was held. */
  heldAs: string | undefined;
}

/** Asks through the real guard, and returns once the call is held or has ended. */
export async function ask(
  task: Task,
  tool: string,
  args: object,
  run: () => unknown = () => ({ ok: true }),
): Promise<Asked> {
  const runs: object[] = [];
  let onHold: (hold: { id: string }) => void = () => {};
  const held = new Promise<string>((resolve) => (onHold = ({ id }) => resolve(id)));
  const execute = (judged: object) => {
    runs.push(judged);
    return run();
  };
  const outcome = task.run(tool, args, execute, { onHold }).then(
    () => "ran",
    (error: unknown) => (error instanceof DeniedError ? `${error.code}: ${error.message}` : String(error)),
  );
  return { runs, outcome, heldAs: await Promise.race([held, outcome.then(() => undefined)]) };
}

export const outcomeOf = async (...call: Parameters<typeof ask>) => (await ask(...call)).outcome;

const keys = new Map<string, string>();

/** Starts tasks, and ends them after the test so that the next one finds an empty inbox. */
export class Agents {
  private readonly tasks: Task[] = [];

  constructor(private readonly server: Server) {}

  async start(agent = "support", options: TaskOptions = {}) {
    const key = keys.get(agent) ?? (await this.server.api<NewKey>("POST", `/v1/agents/${agent}/keys`, {})).key;
    keys.set(agent, key);
    const task = await createGuard({ url: this.server.url, key }).startTask({ goal: "Answer ticket T-1", ...options });
    this.tasks.push(task);
    return task;
  }

  async endAll() {
    await Promise.all(this.tasks.map((task) => task.end()));
  }
}
