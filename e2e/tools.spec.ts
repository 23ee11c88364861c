import type { PolicyView } from "@/lib/contracts/policy-api";
import { ask, outcomeOf } from "./support/agents";
import { button, expect, test } from "./support/fixtures";

test("the next call obeys a changed tier, cap and timeout", async ({ open, agents, server }) => {
  const page = await open("admin", "/tools");
  const task = await agents.start();
  const row = page.getByRole("form", { name: "refund", exact: true });
  const save = async () => {
    await button(page, "Save").click();
    await expect(row.getByText("Saved")).toBeVisible();
  };

  await row.getByLabel("Timeout").fill("soon");
  await button(page, "Save").click();
  await expect(row.getByRole("alert")).toContainText("such as 90s");
  await row.getByLabel("Timeout").fill("200ms");
  await save();
  expect(await outcomeOf(task, "refund", { amount: 1 })).toContain("expired");

  await row.getByLabel("Tier").selectOption("low");
  await row.getByLabel("Attempt cap").fill("2");
  await row.getByLabel("Cap window").fill("1h");
  await save();
  expect(await outcomeOf(task, "refund", { amount: 2 })).toBe("ran");
  expect(await outcomeOf(task, "refund", { amount: 3 })).toContain("attempt_cap");

  await row.getByLabel("Tier").selectOption("medium");
  await row.getByLabel("Attempt cap").fill("");
  await row.getByLabel("Timeout").fill("");
  await row.getByLabel("Targets").fill("order, account");
  await save();
  expect((await ask(task, "refund", { order: "Z-999" })).heldAs).toBeDefined();
  const { source, document } = await server.api<PolicyView>("GET", "/v1/policy");
  expect(document.tools?.refund).toMatchObject({ tier: "medium", targets: ["order", "account"] });
  expect(source).toContain("# money leaves");
});

test("wanted tools appear live and are admitted in one step", async ({ open, agents }) => {
  const page = await open("admin", "/tools");
  const task = await agents.start("planner");
  expect(await outcomeOf(task, "track_parcel", {})).toContain("tool_unknown");
  expect(await outcomeOf(task, "find_order", {})).toContain("tool_not_allowed");

  await button(page, "Admit track_parcel").click();
  await page.getByRole("dialog").getByLabel("Tier").selectOption("low");
  await button(page, "Admit").click();
  await button(page, "Admit find_order").click();
  await button(page, "Admit").click();
  await expect(page.getByRole("button", { name: /^Admit( track_parcel| find_order)?$/ })).toHaveCount(0);
  expect([await outcomeOf(task, "track_parcel", {}), await outcomeOf(task, "find_order", {})]).toEqual(["ran", "ran"]);
});

test("a tool is added, but never over one that exists", async ({ open, agents }) => {
  const page = await open("admin", "/tools");
  await button(page, "Add tool").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("refund");
  await dialog.getByLabel("Tier").selectOption("low");
  await dialog.getByLabel("support").check();
  await dialog.getByRole("button", { name: "Add tool" }).click();
  await expect(dialog.getByRole("alert")).toContainText("already in the policy");
  await dialog.getByLabel("Name").fill("check_stock");
  await dialog.getByRole("button", { name: "Add tool" }).click();
  await expect(dialog).toBeHidden();
  expect(await outcomeOf(await agents.start(), "check_stock", {})).toBe("ran");

  await page.getByLabel("Find a tool").fill("stock");
  await page.reload();
  await expect(page.getByRole("form")).toHaveText([/check_stock/]);
});
