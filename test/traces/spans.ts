import { randomBytes } from "node:crypto";

export const POLICY = `
tools:
  read: { tier: low, effect: read }
  search: { tier: low, effect: read, secrets: { args: [pin] } }
  send: { tier: medium, effect: send, targets: [to] }
  refund: { tier: high }
  wipe: { tier: blocked }
agents:
  planner: { tools: [read], delegatesTo: [worker], sendsTo: [worker], context: { write: [plan] } }
  worker: { tools: [read, search, send, refund, wipe], context: { read: [plan] } }
  frugal: { tools: [read], budget: { tokens: 100 } }
rules:
  - { name: no-large-refund, tools: [refund], when: args.amount > 1000, then: deny }
`;

export const hexId = (bytes: number) => randomBytes(bytes).toString("hex");

const valueOf = (value: string | number) => (typeof value === "string" ? { stringValue: value } : { intValue: value });

export function span(
  traceId: string,
  name: string,
  attributes: Record<string, string | number> = {},
  rest: object = {},
) {
  const now = Date.now();
  return {
    traceId,
    spanId: hexId(8),
    name,
    startTimeUnixNano: `${now - 5}000000`,
    endTimeUnixNano: `${now}000000`,
    attributes: Object.entries(attributes).map(([key, value]) => ({ key, value: valueOf(value) })),
    ...rest,
  };
}

export const requestOf = (...spans: unknown[]) => ({ resourceSpans: [{ scopeSpans: [{ spans }] }] });
