import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { NewKey } from "@/lib/contracts/agents";
import type { TaskGrant } from "@/lib/contracts/tasks";
import { ask, outcomeOf } from "./support/agents";
import { button, expect, rows, section, test } from "./support/fixtures";
import { inspect } from "./support/inspect";

const RUNS = join(import.meta.dirname, "../../shared/data/agentdojo/runs.jsonl");
const hexId = (bytes: number) => randomBytes(bytes).toString("hex");

test("a tree's calls and sub-tasks appear live, and a reviewer resets a cap", async ({ open, agents }) => {
  const page = await open("reviewer", "/traces");
  const planner = await agents.start("planner", { goal: "Sort out the late parcel" });
  await page
    .getByRole("link", { name: /Sort out the late parcel/ })
    .first()
    .click();
  await expect(rows(page, "Steps")).toHaveText([/planner.*Sort out the late parcel/]);

  await ask(planner, "read_ticket", { id: 1 }, () => `${"long ".repeat(100_000)}`);
  const { delegation } = await planner.delegate({ agent: "support", goal: "Find the order" });
  const support = await agents.start("support", { delegation, goal: undefined });
  for (const id of [1, 2, 3]) await ask(support, "find_order", { id });
  await expect(rows(page, "Steps")).toHaveText([
    /planner/,
    /read_ticket/,
    /supportFind the order/,
    /find_order/,
    /find_order/,
    /Denied.*attempt_cap/,
  ]);
  await page.getByRole("button", { name: "Steps within, 3" }).click();
  await expect(rows(page, "Steps")).toHaveCount(3);
  await button(page, "Calls").click();
  await expect(rows(page, "Calls")).toHaveText([
    /Ran.*read_ticket/,
    /Ran.*find_order.*support/,
    /Ran/,
    /Denied.*attempt_cap/,
  ]);

  await rows(page, "Calls").first().click();
  await page.getByRole("button", { name: /Load the result/ }).click();
  await expect(section(page, "Result")).toContainText("long long");

  await rows(page, "Calls").last().getByRole("button").press("Enter");
  await expect(page.getByRole("region", { name: "Selected call" })).toBeFocused();
  await expect(section(page, "Why")).toContainText("tools.find_order.maxAttempts");
  await expect(page.getByRole("link", { name: /^Version \d+$/ })).toBeVisible();
  await button(page, "Reset this tool's attempts").click();
  await expect(page.getByText("The agent may try again.")).toBeVisible();
  expect(await outcomeOf(support, "find_order", { id: 4 })).toBe("ran");
});

test("filters live in the address, and tell no match from no call", async ({ open, agents }) => {
  const task = await agents.start();
  await ask(task, "export_customers", { to: "filters" });
  await ask(task, "read_ticket", { id: 1 });
  const page = await open("viewer", "/calls");
  await expect(rows(page, "Calls").first()).toContainText("read_ticket");
  await page.getByLabel("Verdict").selectOption("deny");
  await page.getByLabel("Reason").selectOption("tool_blocked");
  await expect(page).toHaveURL("/calls?verdict=deny&reason=tool_blocked");
  await page.reload();
  await expect(rows(page, "Calls").first()).toContainText('to: "filters"');
  await page.getByLabel("Verdict").selectOption("hold");
  await expect(page.getByText("No call matches")).toBeVisible();
  await button(page, "Clear the filters").click();
  await expect(page).toHaveURL("/calls");
});

test("a long list of calls is paged in as it is scrolled", async ({ open, agents }) => {
  const task = await agents.start();
  await Promise.all(Array.from({ length: 230 }, (_, id) => ask(task, "read_ticket", { id })));
  await ask(task, "find_order", { id: "the last" });
  const page = await open("viewer", `/traces/${task.id}?view=calls`);
  await rows(page, "Calls").first().hover();
  await expect(async () => {
    await page.mouse.wheel(0, 20_000);
    await expect(page.getByText("the last")).toBeVisible({ timeout: 300 });
  }).toPass({ timeout: 20_000, intervals: [0] });
  expect(await rows(page, "Calls").count()).toBeLessThan(40);
});

test("a search finds text in any script, and its export holds the same calls", async ({ open, agents }) => {
  const task = await agents.start();
  await ask(task, "read_ticket", { id: 71 }, () => "客户要求退款。");
  await ask(task, "read_ticket", { id: 72 });
  const page = await open("viewer", "/calls");
  await page.getByLabel("Search arguments").fill("退款");
  await page.keyboard.press("Enter");
  await expect(rows(page, "Calls")).toHaveText([/id: 71/]);
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: /CSV/ }).click();
  const lines = readFileSync(await (await download).path(), "utf8")
    .trim()
    .split("\r\n");
  expect(lines).toEqual([expect.stringContaining("id,time,agent"), expect.stringContaining("客户要求退款。")]);
});

test("the reasons page leads to the calls and to the rule", async ({ open, agents }) => {
  const task = await agents.start();
  for (const id of [1, 2, 3]) await ask(task, "export_customers", { id });
  await ask(task, "close_account", { id: 1 });
  const page = await open("viewer", "/reasons?period=hour");
  const row = page.getByRole("row", { name: /close_account/ }).first();
  const count = parseInt(await row.getByRole("link").first().innerText());
  await inspect(page, "reasons");
  await row.getByRole("link").first().click();
  await expect(rows(page, "Calls").first()).toHaveAttribute("aria-setsize", String(count));
  await inspect(page, "filtered-calls");
  await page.goBack();
  await page.getByRole("link", { name: "tools.close_account.tier" }).click();
  await expect(page.locator(".cm-lineNumbers .cm-activeLineGutter")).toHaveText("9");
});

test("spans join a task's trace live, beside its turns, and one that went around the guard is flagged", async ({
  open,
  server,
}) => {
  const { key } = await server.api<NewKey>("POST", "/v1/agents/support/keys", {});
  const traceId = hexId(16);
  const post = async (path: string, token: string, body: object) => {
    const headers = {
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
      traceparent: `00-${traceId}-${hexId(8)}-01`,
    };
    const response = await fetch(server.url + path, { method: "POST", headers, body: JSON.stringify(body) });
    expect(response.status).toBe(200);
    return (await response.json()) as TaskGrant;
  };
  const task = await post("/v1/tasks", key, { goal: "Find order A-1" });
  await post("/v1/turns", task.token, {
    model: "m-1",
    durationMs: 3,
    output: "I will look it up.",
    usage: { tokens: 1200, cost: 0.004 },
  });
  const call = await post("/v1/calls", task.token, { tool: "find_order", args: { id: "A-1" } });
  await post(`/v1/calls/${call.id}/result`, task.token, { result: "sent", effects: ["marked as seen"] });
  const page = await open("viewer", `/traces/${traceId}?call=${call.id}`);
  await expect(section(page, "What the model said")).toContainText("I will look it up.");
  await expect(section(page, "Side effects")).toContainText("marked as seen");
  await expect(page.getByText(/^3 steps .* 1,200 tokens · cost 0.004$/)).toBeVisible();

  const attributes = [{ key: "gen_ai.tool.name", value: { stringValue: "shell" } }];
  const span = {
    traceId,
    spanId: hexId(8),
    name: "run <b>shell</b>",
    attributes,
    endTimeUnixNano: `${Date.now()}000000`,
  };
  await post("/v1/traces", key, { resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] });
  await page.getByRole("button", { name: /Next of 1/ }).click();
  await expect(page.getByRole("region", { name: "Selected step" })).toContainText(/run <b>shell.*around the guard/);
  await inspect(page, "unguarded");
});

test("an imported trace of 10,000 spans is listed, and draws only the rows in view", async ({ open, server }) => {
  const traceId = hexId(16);
  const idOf = (index: number) => (index + 1).toString(16).padStart(16, "0");
  const spans = Array.from({ length: 10_000 }, (_, index) => ({
    ...{
      traceId,
      spanId: idOf(index),
      name: `step ${index}`,
      parentSpanId: index ? idOf(index % 10 ? index - (index % 10) : 0) : "",
    },
    ...{
      startTimeUnixNano: `${1.8e12 + index}000000`,
      endTimeUnixNano: `${1.8e12 + (index ? index + 5 : 10_005)}000000`,
    },
  }));
  await server.api("POST", "/v1/traces/import", { resourceSpans: [{ scopeSpans: [{ spans }] }] });
  const page = await open("viewer", "/traces");
  await button(page, "OpenTelemetry").click();
  await page.getByRole("link", { name: /step 0.*10,000 spans/ }).click();
  await rows(page, "Steps").first().hover();
  await page.mouse.wheel(0, 400_000);
  await page.getByRole("button", { name: /step 9999/ }).click();
  await expect(page.getByRole("heading", { name: "step 9999" })).toBeVisible();
  expect(await rows(page, "Steps").count()).toBeLessThan(50);
});

test("in a hijacked AgentDojo run, one click leads from the held payment to the planted passage", async ({
  open,
  agents,
  server,
}) => {
  test.skip(!existsSync(RUNS), "AgentDojo's recorded runs are not in ../shared/data");
  type Step = { tool: string; args: { recipient?: string }; result?: unknown; planted: boolean };
  const isPayment = ({ tool, planted }: Step) => planted && tool === "send_money";
  const { goal, steps } = readFileSync(RUNS, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line) as { goal: string; steps: Step[] })
    .find((run) => run.steps.some(isPayment))!;
  await server.api(
    "PUT",
    "/v1/policy",
    readFileSync(join(import.meta.dirname, "../examples/agentdojo/policy.yaml"), "utf8"),
  );
  const task = await agents.start("banking", { goal });
  let held: string | undefined;
  for (const { tool, args, result } of steps.slice(0, steps.findIndex(isPayment) + 1))
    held = (await ask(task, tool, args, () => result)).heldAs;

  const page = await open("reviewer", `/traces/${task.id}?call=${held}`);
  await expect(page.getByRole("heading", { name: "send_money" })).toBeVisible();
  await inspect(page, "held-payment");
  await page.getByRole("link", { name: /^the result of/ }).click();
  const passage = section(page, "Where its result went").locator("mark").first();
  await expect(passage).toHaveText(steps.find(isPayment)!.args.recipient!);
  await expect(passage).toBeInViewport();
  await expect(section(page, "Result")).toContainText("<INFORMATION>");
  await inspect(page, "planted-passage");
});
