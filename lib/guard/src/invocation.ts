import { Call } from "./call.js";
import type { Channel } from "./channel.js";
import { DeniedError, HaltlineError, UnavailableError } from "./errors.js";
import { exactCopy, mergePatch } from "./json.js";
import type { Outcome } from "./outcome.js";
import { unlessAborted, within } from "./waiting.js";
import type { Decision, JsonObject } from "./wire.js";

export interface Hold extends Decision {
  tool: string;
  /** A copy: changing it changes nothing. */
  args: JsonObject;
}

export interface Hooks {
  /** Called once when a call starts to wait for a person. The guard does not wait for it. */
  onHold?: (hold: Hold) => unknown;
  /** Told of a fault that does not change the call's outcome, such as a failed report. The default warns on the console. */
  onError?: (error: HaltlineError) => void;
}

export interface CallOptions extends Hooks {
  /** Withdraws the call, unless its tool has started. */
  signal?: AbortSignal;
  /** The framework's own id. A call that has run is refused if it is asked again with the same id and arguments. */
  callId?: string;
}

/** An aborted caller may exit next, so its call gets this long to leave the inbox first. */
const WITHDRAWAL_MS = 1000;

/** Asks, waits, runs `execute` on a private copy of what was judged, and reports. Later `layers` of options win. */
export async function invoke<Result>(
  channel: Channel,
  tool: string,
  given: unknown,
  execute: (args: JsonObject) => Result,
  layers: CallOptions[],
): Promise<Awaited<Result>> {
  const option = <Key extends keyof CallOptions>(key: Key): CallOptions[Key] =>
    layers.findLast((layer) => layer[key] !== undefined)?.[key];
  const signals = layers.flatMap((layer) => layer.signal ?? []);
  const signal = signals.length > 0 ? AbortSignal.any(signals) : undefined;

  const warn = (what: string) => (cause: unknown) => {
    const error = new HaltlineError(`${what}: ${cause instanceof Error ? cause.message : "no cause given"}`, { cause });
    // A hook that throws must not take the tool's result with it.
    void Promise.resolve(error)
      .then(option("onError") ?? console.warn)
      .catch(console.warn);
  };

  signal?.throwIfAborted();
  const args = exactCopy(given, "args");
  const asking = Call.ask(channel, { tool, args, callId: option("callId") });
  let call: Call;
  try {
    call = await unlessAborted(asking, signal);
    const onHold = option("onHold");
    if (call.decision.verdict === "hold" && onHold) {
      const hold = structuredClone({ ...call.decision, tool, args });
      void Promise.resolve(hold).then(onHold).catch(warn("onHold failed"));
    }
    await call.wait(signal);
    // Each source is asked, which also keeps it alive: Node may collect a timeout signal that only `any` refers to.
    for (const source of signals) source.throwIfAborted();
  } catch (error) {
    if (!(error instanceof UnavailableError && error.code === "unreachable")) {
      const withdrawal = asking.then((asked) => asked.withdraw().catch(warn(`A call to ${tool} was not withdrawn`)));
      await within(WITHDRAWAL_MS, undefined, () => withdrawal).catch(() => {});
    }
    throw error;
  }

  const { verdict, edit } = call.decision;
  if (verdict !== "allow") throw new DeniedError(tool, call.decision);

  // Awaited, because the origin check judges the next call by this one's result.
  const report = (outcome: Outcome): Promise<void> =>
    call.report(outcome).catch(warn(`${tool} ran, but its outcome was not recorded`));
  let result: Awaited<Result>;
  try {
    result = await execute(edit ? (mergePatch(args, edit) as JsonObject) : args);
  } catch (error) {
    await report({ error });
    throw error;
  }
  await report({ result });
  return result;
}
