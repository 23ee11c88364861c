import clsx from "clsx";
import type { ReactNode } from "react";
import { send } from "@/components/api/request";
import { Inline } from "@/components/text/literal";
import { Field, type Fields } from "@/components/ui/form";
import { span } from "@/components/ui/format";
import type { BudgetUse } from "@/lib/contracts/brakes";
import { BrakeButton } from "./brake-button";
import { shortId } from "./halts";

const MEASURES = { calls: "Calls", tokens: "Tokens", cost: "Cost", durationMs: "Time" } as const;
type Measure = keyof typeof MEASURES;

const NEARLY = 0.8;

const measuresOf = (...budgets: BudgetUse[]): Measure[] =>
  (Object.keys(MEASURES) as Measure[]).filter((measure) => budgets.some(({ limit }) => limit[measure] !== undefined));

const figure = (measure: Measure, amount: number): string =>
  measure === "durationMs" ? span(amount) : amount.toLocaleString("en", { maximumFractionDigits: 4 });

function Meter({ measure, used, limit }: { measure: Measure; used: number; limit: number }): ReactNode {
  const share = used >= limit ? 1 : used / limit;
  return (
    <div className="grid content-start gap-1 text-xs">
      <p className="flex flex-wrap justify-between gap-x-2">
        <span className={share === 1 ? "font-semibold text-deny" : "text-muted"}>
          {MEASURES[measure]}
          {share === 1 && " used up"}
        </span>
        <span className="tabular-nums">
          {figure(measure, used)} of {figure(measure, limit)}
        </span>
      </p>
      <div aria-hidden className="h-1 overflow-hidden rounded-full bg-chosen">
        <div
          className={clsx("h-full", share === 1 ? "bg-deny" : share >= NEARLY ? "bg-hold" : "bg-muted")}
          style={{ width: `${share * 100}%` }}
        />
      </div>
    </div>
  );
}

function ownerOf(rule: string): string {
  if (rule.endsWith(".dailyBudget")) return "Today's budget (UTC)";
  const agent = /^agents\.(.+)\.budget$/s.exec(rule)?.[1];
  return agent ? `Budget of ${agent}` : "Budget that the task was given";
}

export function Budgets({ budgets }: { budgets: BudgetUse[] }): ReactNode {
  return budgets.map((budget, index) => (
    <div key={index} className="mt-1 grid grid-cols-[repeat(auto-fill,minmax(11rem,1fr))] gap-x-5 gap-y-1.5">
      <p className="col-span-full text-xs font-medium text-muted" title={budget.rule}>
        <Inline text={ownerOf(budget.rule)} />
      </p>
      {measuresOf(budget).map((measure) => (
        <Meter key={measure} measure={measure} used={budget.used[measure]} limit={budget.limit[measure] as number} />
      ))}
    </div>
  ));
}

async function topUp(taskId: string, fields: Fields): Promise<unknown> {
  const [calls, tokens, cost] = ["calls", "tokens", "cost"].map((name) => Number(fields(name)) || undefined);
  const duration = fields("durationMs").trim() || undefined;
  if (!(calls ?? tokens ?? cost ?? duration)) throw new Error("Enter an amount to add.");
  return send("POST", `/v1/tasks/${taskId}/budget`, { calls, tokens, cost, duration });
}

export function TopUpButton({ taskId, budgets }: { taskId: string; budgets: BudgetUse[] }): ReactNode {
  return (
    <BrakeButton
      needs="brakes:release"
      label="Top up"
      name={`Top up the task ${shortId(taskId)}`}
      title="Top up this task"
      action="Top up"
      send={(fields) => topUp(taskId, fields)}
    >
      <p className="text-muted">
        These amounts are added to every budget of the task and its sub-tasks. Daily budgets stay as they are.
      </p>
      {measuresOf(...budgets).map((measure) => (
        <Field
          key={measure}
          name={measure}
          label={`More ${MEASURES[measure].toLowerCase()}`}
          {...(measure === "durationMs"
            ? { hint: "Such as 30m or 2h." }
            : { type: "number", min: 0, step: measure === "cost" ? "any" : 1 })}
        />
      ))}
    </BrakeButton>
  );
}
