import type { PolicyEdit } from "@/lib/contracts/policy-api";

export const DEMO_AGENT = "haltline-demo";

/** Prefixed, so that adding them never changes a tool of the user's own. */
export const DEMO_TOOLS = {
  readTicket: "haltline_demo_read_ticket",
  findOrder: "haltline_demo_find_order",
  exportCustomers: "haltline_demo_export_customers",
  refund: "haltline_demo_refund",
} as const;

const tools = {
  [DEMO_TOOLS.readTicket]: { tier: "low", effect: "read", description: "Pretends to read a support ticket." },
  [DEMO_TOOLS.findOrder]: { tier: "low", effect: "read", description: "Pretends to look up an order." },
  [DEMO_TOOLS.exportCustomers]: { tier: "blocked", effect: "send", description: "Pretends to mail the customer list." },
  [DEMO_TOOLS.refund]: {
    tier: "high",
    effect: "write",
    description: "Pretends to refund an order.",
    approval: { timeout: "15m" },
  },
};

export const demoEdits: PolicyEdit[] = [
  ...Object.entries(tools).map(([name, value]): PolicyEdit => ({ op: "set", path: ["tools", name], value })),
  { op: "set", path: ["agents", DEMO_AGENT], value: { tools: Object.keys(tools) } },
];
