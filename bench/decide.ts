import type { JsonObject } from "@/lib/contracts/common";
import { decide } from "@/lib/policy/decide";
import { loadPolicy } from "@/lib/policy/load";
import { rootTask, SimulatedTree } from "@/lib/policy/simulate/tree";

export interface DecisionFigure {
  name: string;
  /** For one decision: the median of the rounds' means. */
  microseconds: number;
}

const [TOOLS, RULES, ROUNDS, DECISIONS_PER_ROUND] = [500, 100, 41, 1000];

/** None holds for the measured calls, so every one is evaluated. */
const CONDITIONS: ((n: number) => string)[] = [
  (n) => `args.amount > ${1000 + n}`,
  (n) => `args.currency == "EUR" && args.amount * 1.2 > ${2000 + n}`,
  (n) => `args.customer in ["blocked-${n}", "closed-${n}"]`,
  (n) => `has(args.note) && args.note.contains("urgent ${n}")`,
  (n) => `user == "user-${n}" || attributes.plan == "trial"`,
  (n) => `totals.refunded > ${5000 + n}`,
  (n) => `args.items.exists(item, item.quantity > ${100 + n})`,
  (n) => `args.order.matches("^test-${n}-[0-9]+$")`,
  (n) => `now.getHours("Europe/Paris") < 6 && args.amount > ${n}`,
  (n) => `size(args.items) > ${20 + n} || args.customer.startsWith("x${n}")`,
];

const REFUND = {
  amount: 19.99,
  currency: "EUR",
  customer: "acme",
  order: "A-1042",
  note: "Arrived broken",
  items: [{ quantity: 1 }, { quantity: 2 }],
};

const PARSED: [name: string, check: object, value: string][] = [
  ["shell", { kind: "shell", allow: ["git log", "wc"] }, "git log --oneline -20 | wc -l"],
  ["PostgreSQL", { kind: "sql", dialect: "postgres" }, "SELECT id, count(*) FROM orders WHERE total > 5 GROUP BY 1"],
  ["MySQL", { kind: "sql", dialect: "mysql" }, "SELECT id, count(*) FROM orders WHERE total > 5 GROUP BY 1"],
  ["path", { kind: "path", within: ["/srv/app"], except: ["**/.env*"] }, "/srv/app/src/main.ts"],
  ["URL", { kind: "url", hosts: ["api.example.com"] }, "https://api.example.com/v1/items?page=2"],
  ["e-mail", { kind: "email", domains: ["example.com"] }, "ana@example.com, bo@example.com"],
];

async function measure(name: string, applying: number, args: JsonObject, check?: object): Promise<DecisionFigure> {
  const tools = Array.from({ length: TOOLS }, (_, n) => `tool_${n}`);
  const policy = await loadPolicy(
    JSON.stringify({
      tools: Object.fromEntries(tools.map((tool) => [tool, { tier: "low", args: check && { value: check } }])),
      agents: { bench: { tools } },
      totals: { refunded: { tools: ["tool_0"], sum: "args.amount", per: "user", within: "24h" } },
      rules: Array.from({ length: RULES }, (_, n) => ({
        name: `rule-${n}`,
        tools: [tools[n < applying ? 0 : n + 1]],
        when: CONDITIONS[n % CONDITIONS.length]?.(n),
        then: "deny",
      })),
    }),
  );
  const tool = check ? (tools.at(-1) as string) : "tool_0";
  const task = rootTask("bench", { user: "ana", attributes: { plan: "team" } });
  const facts = new SimulatedTree(policy).facts(task, { tool, args }, Date.UTC(2027, 2, 1, 12));

  const means = Array.from({ length: ROUNDS }, () => {
    // Each decision gets arguments of its own, as it does from a request.
    const calls = Array.from({ length: DECISIONS_PER_ROUND }, () => ({
      tool,
      args: JSON.parse(JSON.stringify(args)) as JsonObject,
    }));
    const start = performance.now();
    for (const call of calls) {
      const { verdict, reason } = decide(policy, facts, call);
      if (verdict !== "allow") throw new Error(reason.message);
    }
    return ((performance.now() - start) * 1000) / DECISIONS_PER_ROUND;
  });
  return { name, microseconds: means.sort((a, b) => a - b)[ROUNDS >> 1] as number };
}

/** Times `decide` in process, under a policy of 500 tools and 100 rules. */
export async function measureDecisions(): Promise<DecisionFigure[]> {
  const figures = [];
  for (const applying of [1, 10, RULES])
    figures.push(await measure(`${applying} of the rules on the called tool`, applying, REFUND));
  for (const [name, check, value] of PARSED)
    figures.push(await measure(`one ${name} argument, parsed`, 0, { value }, check));
  return figures;
}
