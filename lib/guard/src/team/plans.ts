import { isDecision } from "../answers.js";
import { Call } from "../call.js";
import { DeniedError } from "../errors.js";
import { giveUp } from "../invocation.js";
import { exactCopy } from "../json.js";
import { having, type Link, pageOf, withSignal } from "./link.js";
import type { Forecast, PendingPlan, PlanStep } from "./wire.js";

export interface Plan extends Forecast {
  /** Returns once the plan is in force, and throws `DeniedError` if it is refused or expires. An abort withdraws it. */
  accepted(options?: { signal?: AbortSignal }): Promise<void>;
  /** Takes back a plan that is still waiting for acceptance. */
  withdraw(): Promise<void>;
}

const PLAN_TOOL = "haltline.plan";

type Outlook = Pick<Forecast, "steps" | "fitsBudget">;

const bodyOf = (calls: readonly PlanStep[]): string => JSON.stringify(exactCopy({ calls }, "plan"));
const isOutlook = having<Outlook>("steps", "fitsBudget");
const isForecast = (answer: unknown): answer is Forecast =>
  having<Forecast>("steps", "fitsBudget", "reason")(answer) && (answer.verdict === "allow" || isDecision(answer));

/** An agent's intended calls, and their review. */
export class Plans {
  readonly #link: Link;

  constructor(link: Link) {
    this.#link = link;
  }

  /** Tells what each step would get, and whether they fit the budget. It changes nothing. */
  async forecast(calls: readonly PlanStep[]): Promise<Outlook> {
    const { channel, signal } = this.#link;
    const { steps, fitsBudget } = await channel.asTask({
      path: "/v1/plans?dryRun=true",
      body: bodyOf(calls),
      expects: isOutlook,
      signal,
    });
    return { steps, fitsBudget };
  }

  /** Forecasts the plan and puts it forward. Once in force, it replaces the task's earlier one. */
  async submit(calls: readonly PlanStep[]): Promise<Plan> {
    const link = this.#link;
    link.signal?.throwIfAborted();
    const forecast = await link.channel.asTask({ path: "/v1/plans", body: bodyOf(calls), expects: isForecast });
    const call = isDecision(forecast) ? new Call(link.channel, crypto.randomUUID(), forecast) : undefined;

    async function withdraw(): Promise<void> {
      if (call?.decision.verdict === "hold") await call.cancel();
    }

    async function accepted({ signal }: { signal?: AbortSignal } = {}): Promise<void> {
      if (!call) return;
      await withSignal(link, signal, (either) =>
        call.wait(either).catch(async (error: unknown) => {
          if (either.aborted) await giveUp(withdraw());
          throw error;
        }),
      );
      if (call.decision.verdict !== "allow") throw new DeniedError(PLAN_TOOL, call.decision);
    }

    const { steps, fitsBudget, verdict, reason } = forecast;
    return { steps, fitsBudget, verdict, reason, accepted, withdraw };
  }

  /** Other agents' plans in this tree that wait for this agent's answer. */
  async pending(): Promise<PendingPlan[]> {
    const { channel, signal } = this.#link;
    const expects = pageOf(having<PendingPlan>("id", "calls", "argsHash"));
    return (await channel.asTask({ path: "/v1/plans", expects, signal })).items;
  }

  accept(plan: PendingPlan, note?: string): Promise<void> {
    return this.#review(plan, "approve", note);
  }

  /** The note reaches the agent that submitted it. */
  refuse(plan: PendingPlan, note?: string): Promise<void> {
    return this.#review(plan, "deny", note);
  }

  async #review({ id, argsHash }: PendingPlan, decision: "approve" | "deny", note?: string): Promise<void> {
    const { channel, signal } = this.#link;
    const body = JSON.stringify({ decision, argsHash, note });
    await channel.asTask({ path: `/v1/plans/${encodeURIComponent(id)}`, body, expects: isDecision, signal });
  }
}
