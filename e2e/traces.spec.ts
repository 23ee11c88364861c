import { ask, outcomeOf } from "./support/agents";
import { button, expect, rows, section, test } from "./support/fixtures";

test("a tree's calls and sub-tasks appear live, and a reviewer resets a cap", async ({ open, agents }) => {
  const page = await open("reviewer", "/traces");
  const planner = await agents.start("planner", { goal: "Sort out the late parcel" });
  await page
    .getByRole("link", { name: /Sort out the late parcel/ })
    .first()
    .click();
  await expect(page.getByText("No calls yet")).toBeVisible();

  await ask(planner, "read_ticket", { id: 1 }, () => `${"long ".repeat(100_000)}`);
  const { delegation } = await planner.delegate({ agent: "support", goal: "Find the order" });
  const support = await agents.start("support", { delegation, goal: undefined });
  for (const id of [1, 2, 3]) await ask(support, "find_order", { id });
  await expect(page.getByRole("region", { name: "Task" })).toContainText("supportFind the order");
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

test("a long trace is paged in as it is scrolled", async ({ open, agents }) => {
  const task = await agents.start();
  await Promise.all(Array.from({ length: 230 }, (_, id) => ask(task, "read_ticket", { id })));
  await ask(task, "find_order", { id: "the last" });
  const page = await open("viewer", `/traces/${task.id}`);
  await rows(page, "Calls").first().hover();
  await expect(async () => {
    await page.mouse.wheel(0, 20_000);
    await expect(page.getByText("the last")).toBeVisible({ timeout: 300 });
  }).toPass({ timeout: 20_000, intervals: [0] });
  expect(await rows(page, "Calls").count()).toBeLessThan(40);
});
