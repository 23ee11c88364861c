import { isDelegation, isToolList } from "./answers.js";
import type { Channel } from "./channel.js";
import { type CallOptions, invoke } from "./invocation.js";
import { isObject } from "./json.js";
import { contextOf, optionsIn } from "./parameters.js";
import type { Delegate, Delegation, TaskGrant, Tool } from "./wire.js";

type AnyFunction = (...parameters: never[]) => unknown;

/** An async function keeps its exact type, generics and overloads included. Any other comes to return a promise. */
export type Guarded<Fn extends AnyFunction> =
  ReturnType<Fn> extends Promise<unknown> ? Fn : (...parameters: Parameters<Fn>) => Promise<Awaited<ReturnType<Fn>>>;

/** One job of one agent. Its calls share limits, a trace and what the origin check has seen. */
export class Task {
  readonly id: string;
  readonly traceId: string;
  readonly #channel: Channel;
  readonly #defaults: CallOptions[];

  constructor(channel: Channel, grant: TaskGrant, defaults: CallOptions[]) {
    this.id = grant.id;
    this.traceId = grant.traceId;
    this.#channel = channel;
    this.#defaults = defaults;
  }

  /**
   * Guards `fn`, whose first parameter is the tool's arguments: one object of JSON values. Objects after it are passed
   * on unjudged, and a `signal` or `abortSignal`, and a `callId` or `toolCallId`, in them is honoured.
   */
  wrap<Fn extends AnyFunction>(tool: string, fn: Fn, options: Omit<CallOptions, "callId"> = {}): Guarded<Fn> {
    const channel = this.#channel;
    const layers = [...this.#defaults, options];
    async function guarded(this: unknown, ...parameters: unknown[]): Promise<unknown> {
      const [given = {}] = parameters;
      const context = contextOf(parameters);
      const execute = (args: object): unknown => Reflect.apply(fn, this, [args, ...context]);
      return invoke(channel, tool, given, execute, [...layers, ...context.map(optionsIn)]);
    }
    return Object.defineProperty(guarded, "name", { value: fn.name }) as unknown as Guarded<Fn>;
  }

  /** Guards one call. `fn` must use the arguments that it is given, which are the ones that were judged. */
  run<Args extends object, Result>(
    tool: string,
    args: Args,
    fn: (args: Args) => Result,
    options: CallOptions = {},
  ): Promise<Awaited<Result>> {
    return invoke(this.#channel, tool, args, (judged) => fn(judged as Args), [...this.#defaults, options]);
  }

  /** Adds more of the user's own words, which vouch for the values in them. Never pass a model's text. */
  async addMessage(text: string): Promise<void> {
    await this.#channel.asAgent({ path: "/messages", body: JSON.stringify({ text }), expects: isObject });
  }

  /** Hands work to another agent, which passes the answer's `delegation` to its own `startTask`. */
  delegate(request: Delegate): Promise<Delegation> {
    return this.#channel.asTask({ path: "/v1/delegations", body: JSON.stringify(request), expects: isDelegation });
  }

  /** The tools that this task may ask for. */
  async tools(): Promise<Tool[]> {
    return (await this.#channel.asTask({ path: "/v1/tools", expects: isToolList })).items;
  }

  /** Ends the task, with its sub-tasks and open holds. */
  async end(): Promise<void> {
    await this.#channel.asAgent({ path: "/end", body: "{}", expects: isObject });
  }
}
