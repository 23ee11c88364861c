import type { Report } from "@/lib/contracts/calls";
import { isJsonObject, type Json } from "@/lib/contracts/common";
import type { Policy, Tool } from "../compile";
import { auditResult, type Shortfall } from "./audit";
import { breakerGauge, settleBreaker, type Trip } from "./breakers";
import { dayOf, meter, metersOf, spentIn } from "./budgets";
import { destinations } from "./hosts";
import { countStep } from "./plans";
import type { Situation, Ticket } from "./types";

const TIMEOUT =
  /\btimed[ -]?out\b|TimeoutError|\btimeout(?: of \d+ ?ms)? (?:exceeded|expired)|^timeout\b|E(?:SOCKET)?TIMEDOUT|_TIMEOUT\b/i;

function isTimeout(error: Json | undefined): boolean {
  const parts = isJsonObject(error) ? [error.name, error.code, error.message] : [error];
  return parts.some((part) => typeof part === "string" && TIMEOUT.test(part.slice(0, 500)));
}

/** An outage is the service's failure: a 429, a 5xx or a timeout. An ordinary error, such as "not found", is not. */
export function classify(
  tool: Tool | undefined,
  { result = null, error, status }: Report,
): { failed: boolean; isOutage: boolean } {
  const byStatus = status == null ? isTimeout(error) : status === 408 || status === 429 || status >= 500;
  const isOutage = byStatus || (error == null && (tool?.brakes.failsWhen?.(result, status ?? null) ?? false));
  return { failed: isOutage || error != null, isOutage };
}

interface Finished extends ReturnType<typeof classify> {
  callId: string;
  tool: string;
  startedAtMs: number;
  ticket: Ticket | null;
  report: Report;
}

function settleBudgets(policy: Policy, situation: Situation, { report, ticket, startedAtMs }: Finished): void {
  const { nowMs, gauges } = situation;
  const spent = spentIn(report.usage ?? {});
  for (const each of metersOf(policy, situation)) {
    // An estimate from yesterday is not in today's budget.
    const reserve = each.isDaily && dayOf(startedAtMs) !== each.since ? undefined : ticket?.reserve;
    const beyond = (measure: "tokens" | "cost"): number =>
      spent[measure] === undefined ? 0 : spent[measure] - (reserve?.[measure] ?? 0);
    meter(each, gauges, { tokens: beyond("tokens"), cost: beyond("cost"), durationMs: nowMs - startedAtMs });
  }
}

/** Settles a call's result with every brake, and gives what people must hear of. */
export function finishCall(
  policy: Policy,
  situation: Situation,
  finished: Finished,
): { trips: (Trip & { host: string })[]; shortfall?: Shortfall } {
  const { callId, tool, ticket, report, failed, isOutage } = finished;
  settleBudgets(policy, situation, finished);
  if (ticket?.step && !failed) countStep(situation, ticket.step, "succeeded");
  const breaker = policy.tools.get(tool)?.brakes.breaker;
  const result = { callId, isOutage, retryAfterMs: Math.ceil(report.retryAfterMs ?? 0) };
  const trips = breaker
    ? destinations(ticket?.hosts).flatMap((host) =>
        settleBreaker(breakerGauge(tool, host), breaker, situation, result).map((trip) => ({ ...trip, host })),
      )
    : [];
  return { trips, shortfall: auditResult(policy, situation, failed, report.status ?? 0) };
}
