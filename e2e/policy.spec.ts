import type { Page } from "@playwright/test";
import type { PolicyView } from "@/lib/contracts/policy-api";
import { ask, outcomeOf } from "./support/agents";
import { button, expect, rows, section, test } from "./support/fixtures";
import { inspect } from "./support/inspect";
import { POLICY } from "./support/policy";

const editor = (page: Page) => page.getByRole("textbox", { name: "Policy" });
const BLOCKED_READS = POLICY.replace("read_ticket: { tier: low", "read_ticket: { tier: blocked");

async function write(page: Page, source: string) {
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.insertText(source);
}

test("a draft is checked, tried, previewed, saved and rolled back", async ({ open, agents }) => {
  const task = await agents.start();
  await ask(task, "read_ticket", { id: 1 });
  const page = await open("admin", "/policy");

  await write(page, POLICY.replace("maxAttempts", "maxAtempts"));
  await expect(page.getByRole("button", { name: /^Line 4 .*maxAtempts/ })).toBeVisible();
  await expect(page.locator(".cm-line:has(.cm-lintRange-error)")).toContainText("find_order");
  await expect(button(page, "Save")).toBeDisabled();
  await inspect(page, "policy-error");

  await write(page, BLOCKED_READS);
  await page.getByLabel("Agent", { exact: true }).fill("support");
  await page.getByLabel("Tool", { exact: true }).fill("read_ticket");
  await page.getByLabel("Arguments").fill("{ id: 1 }");
  await button(page, "Try it").click();
  await expect(page.getByText("Arguments: this is not JSON.")).toBeVisible();
  await page.getByLabel("Arguments").fill('{ "id": 1 }');
  await button(page, "Try it").click();
  await expect(section(page, "Verdict")).toContainText("tool_blocked");
  await expect(section(page, "Checks, in order").getByRole("listitem").first()).toContainText("deny");
  await inspect(page, "policy-try");

  await button(page, "Preview").click();
  await button(page, "Judge recent calls under the draft").click();
  await expect(page.locator(`a[href^="/traces/${task.id}"]`)).toHaveText("read_ticket");
  await inspect(page, "policy-preview");

  await button(page, "Save").click();
  await expect(page.getByText(/Version \d+ is in force/)).toBeVisible();
  expect(await outcomeOf(task, "read_ticket", { id: 2 })).toContain("tool_blocked");

  await page.getByRole("link", { name: "Versions" }).click();
  await expect(rows(page, "Versions").first()).toContainText("admin@example.com");
  await expect(page.getByRole("region", { name: "Selected version" })).toContainText("+  read_ticket: { tier: blocked");
  await inspect(page, "versions");
  await rows(page, "Versions").nth(1).click();
  await button(page, "Roll back to this version").click();
  await button(page, "Roll back").click();
  await expect(rows(page, "Versions").first()).toContainText("Rolled back");
  expect(await outcomeOf(task, "read_ticket", { id: 3 })).toBe("ran");
});

test("a draft outlives a reload and another admin's save, and loses neither change", async ({ open, server }) => {
  const page = await open("admin", "/policy");
  await server.api("PUT", "/v1/policy", `${POLICY}# seen live\n`);
  await expect(editor(page)).toContainText("# seen live");

  await write(page, `${BLOCKED_READS}# seen live\n`);
  await page.reload();
  await expect(editor(page)).toContainText("read_ticket: { tier: blocked");

  // The other save lands while this one is on its way, so only If-Match can catch it.
  await page.route("**/v1/policy", async (route) => {
    if (route.request().method() !== "PUT") return route.continue();
    await server.api("PUT", "/v1/policy", `${POLICY}# theirs\n`);
    await route.continue();
  });
  await button(page, "Save").click();
  await expect(page.getByText(/saved version \d+ while you were editing/)).toBeVisible();
  await page.unrouteAll();
  await expect(editor(page)).toContainText("read_ticket: { tier: blocked");
  await expect(button(page, "Save")).toBeDisabled();

  await button(page, "Compare").click();
  await inspect(page, "policy-conflict");
  await button(page, "Keep both").click();
  await button(page, "Save").click();
  await expect(page.getByText(/Version \d+ is in force/)).toBeVisible();
  expect((await server.api<PolicyView>("GET", "/v1/policy")).source).toBe(`${BLOCKED_READS}# theirs\n`);
});
