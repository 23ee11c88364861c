import type { Report } from "@/lib/contracts/calls";
import { isJsonObject, type Json } from "@/lib/contracts/common";
import type { Policy, Tool } from "../compile";
import { ABNORMAL_FROM_STATUS, auditResult, type Shortfall } from "./audit";
import { breakerGauge, settleBreaker, type Trip } from "./breakers";
import { dayOf, meter, metersOf, spentIn } from "./budgets";
import { destinations } from "./hosts";
import { countStep } from "./plans";
import type { Situation, Ticket } from "./types";

const TIMEOUT_NAME = /^\w*Timeout\w*$|^E(?:SOCKET)?TIMEDOUT$|^(?:UND_)?ERR_\w+_TIMEOUT$/;
/** Only as a message starts: further in, it is a tool quoting something else, such as a test that timed out. */
const TIMEOUT_WORDS =
  /^(?:[\w.]+:? ){0,4}(?:timed[ -]?out\b|\w*TimeoutError\b|ETIMEDOUT\b|timeout(?: of \d+ ?ms)? exceeded)|^(?:\w+ )?timeout\.?$|^timeout\b/i;

function isTimeout(error: Json | undefined): boolean {
  const { name, code, message } = isJsonObject(error) ? error : { name: null, code: null, message: error };
  if ([name, code].some((part) => typeof part === "string" && TIMEOUT_NAME.test(part.slice(0, 100)))) return true;
  return (
    typeof message === "string" && !/\btest\b/i.test(message.slice(0, 60)) && TIMEOUT_WORDS.test(message.slice(0, 200))
  );
}

/** An outage is the service's failure: a 429, a 5xx or a timeout. An ordinary error, such as "not found", is not. */
export function classify(
  tool: Tool | undefined,
  { result = null, error, status }: Report,
): { failed: boolean; isOutage: boolean } {
  const byStatus = status == null ? isTimeout(error) : status === 408 || status === 429 || status >= 500;
  const isOutage = byStatus || (error == null && (tool?.brakes.failsWhen?.(result, status ?? null) ?? false));
  // `isError` is how MCP tools fail.
  const isRefusal = (status ?? 0) >= ABNORMAL_FROM_STATUS || (isJsonObject(result) && result.isError === true);
  return { failed: isOutage || isRefusal || error != null, isOutage };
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
