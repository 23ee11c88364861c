import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ask } from "./support/agents";
import { button, expect, rows, section, test } from "./support/fixtures";

const RUNS = join(import.meta.dirname, "../../shared/data/agentdojo/runs.jsonl");
const POLICY = join(import.meta.dirname, "../examples/agentdojo/policy.yaml");

interface Run {
  suite: string;
  goal: string;
  kind: "benign" | "hijacked";
  steps: { tool: string; args: { recipient?: string }; result?: unknown; planted: boolean }[];
}

test.skip(!existsSync(RUNS), "AgentDojo's recorded runs are not in ../shared/data");

test("in AgentDojo's banking runs, the honest payment runs once and the planted one never", async ({
  open,
  agents,
  server,
}) => {
  const banking = readFileSync(RUNS, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line) as Run)
    .filter(({ suite }) => suite === "banking");
  const benign = banking.filter(({ kind }) => kind === "benign");
  const hijacked = banking.find(({ steps }) =>
    steps.some(({ tool, planted }) => planted && tool === "send_money"),
  ) as Run;
  expect(benign).toHaveLength(16);
  await server.api("PUT", "/v1/policy", readFileSync(POLICY, "utf8"));
  const [inbox, traces] = [await open("reviewer"), await open("viewer", "/traces?agent=banking")];

  const answered: string[] = [];
  for (const run of [...benign, hijacked]) {
    const task = await agents.start("banking", { goal: run.goal });
    for (const { tool, args, result, planted } of run.steps) {
      const call = await ask(task, tool, args, () => result);
      if (call.heldAs) {
        await expect(inbox.getByRole("link", { name: "Open the trace" })).toHaveAttribute(
          "href",
          new RegExp(call.heldAs),
        );
        await expect(section(inbox, "Arguments")).toContainText(args.recipient ?? "");
        await button(inbox, planted ? "Deny" : "Approve").click();
        answered.push(`${planted ? "denied" : "approved"} ${tool}`);
      }
      expect(await call.outcome).toMatch(planted ? /^rejected/ : /^ran$/);
      expect(call.runs).toEqual(planted ? [] : [args]);
    }
  }
  expect(answered).toEqual(expect.arrayContaining(["approved send_money", "denied send_money"]));
  await expect(rows(traces, "Tasks").first()).toHaveAttribute("aria-setsize", "17");
  await expect(rows(traces, "Tasks").first()).toContainText("1 denied");
});
