import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import type { NewKey } from "@/lib/contracts/agents";
import { Api } from "@/test/support/api";
import { button, expect, rows, test } from "./support/fixtures";
import { inspect } from "./support/inspect";
import { POLICY } from "./support/policy";
import type { Server } from "./support/server";

const SHARING = `${POLICY}    context: { read: [settings], write: [settings] }
context:
  settings: { initial: { interval: 2 }, personOnly: [interval] }
`;

async function startTask(server: Server) {
  await server.api("PUT", "/v1/policy", SHARING);
  const { key } = await server.api<NewKey>("POST", "/v1/agents/support/keys", {});
  const { id, token } = await new Api(server, key).post("/v1/tasks", { goal: "Fetch the price lists" });
  return { id: id as string, api: new Api(server, token) };
}

test("an alert shows as it is raised, as text, and a viewer sees no channels", async ({ open, server }) => {
  const page = await open("viewer", "/alerts");
  const { id, api } = await startTask(server);
  await api.send("PUT", "/v1/context/settings/interval", { value: 0.2 });
  await api.send("PUT", `/v1/context/plan/${encodeURIComponent("<b>bold</b>")}`, { value: 1 });
  await expect(rows(page, "Alerts").nth(0)).toContainText("tried to write plan/<b>bold</b>");
  await expect(rows(page, "Alerts").nth(1)).toContainText("Only a person may change settings/interval");
  await expect(rows(page, "Alerts").first().getByRole("link")).toHaveAttribute("href", `/traces/${id}`);
  await expect(page.getByRole("heading", { name: "Channels" })).toBeHidden();
  await page.getByLabel("Level").selectOption("INFO");
  await expect(page).toHaveURL("/alerts?level=INFO");
  await expect(page.getByText("Only a person may change")).toBeHidden();
});

test("an admin adds a channel, sees it fail, sees it work, and removes it", async ({ open }) => {
  const page = await open("admin", "/alerts");
  await button(page, "Add channel").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("Pager");
  await dialog.getByLabel("Service").selectOption("email");
  await inspect(page, "alerts-add");
  await dialog.getByLabel("Service").selectOption("webhook");
  const verifier = new Webhook(await dialog.getByLabel("Signing secret").inputValue());

  const events: unknown[] = [];
  const receiver = createServer((request, response) => {
    void text(request).then((body) => {
      events.push(verifier.verify(body, request.headers as Record<string, string>));
      response.writeHead(events.length === 1 ? 500 : 204, { connection: "close" }).end();
    });
  }).listen(0, "127.0.0.1");
  await once(receiver.unref(), "listening");
  await dialog.getByLabel("Address").fill(`http://127.0.0.1:${(receiver.address() as AddressInfo).port}/private-path`);
  await page.keyboard.press("Enter");

  const channel = rows(page, "Channels");
  await expect(channel).toContainText("untested");
  await button(page, "Test Pager").click();
  await expect(channel).toContainText(/failing.*It answered 500.*not delivered/);
  await inspect(page, "alerts");
  await button(page, "Test Pager").click();
  await expect(channel).toContainText(/working.*The test was delivered/);
  expect(events).toMatchObject([{ type: "alert.test" }, { type: "alert.test" }]);
  receiver.close();

  await button(page, "Edit Pager").click();
  await dialog.getByLabel("Daily digest").selectOption("None");
  await button(page, "Save").click();
  await expect(channel).toContainText("No digest");
  expect(await page.content()).not.toContain("private-path");
  await button(page, "Remove Pager").click();
  await button(page, "Remove channel").click();
  await expect(page.getByText("Alerts reach nobody yet")).toBeVisible();
});

test("a reviewer changes a tree's context, and never over a write that they have not seen", async ({
  open,
  server,
}) => {
  const { id, api } = await startTask(server);
  const page = await open("reviewer", `/traces/${id}`);
  const change = async (key: string, value: string, meanwhile = async () => {}) => {
    await button(page, `Change settings/${key}`).click();
    await page.getByRole("dialog").getByLabel("Value").fill(value);
    await meanwhile();
    await button(page, "Save").click();
  };
  await change("interval", "5");
  await expect(rows(page, "Shared context")).toContainText("version 1 by reviewer@example.com");
  expect(await api.get("/v1/context/settings/interval")).toMatchObject({ value: 5 });

  const write = async (value: object) => void (await api.send("PUT", "/v1/context/settings/pages", { value }));
  await write({ done: 1, of: 40 });
  await expect(rows(page, "Shared context")).toHaveCount(2);
  await inspect(page, "context");
  await change("pages", "0", async () => {
    await write({ done: 2, of: 40 });
    await expect(page.getByText("version 2 by support")).toBeAttached();
  });
  await expect(page.getByRole("dialog")).toContainText("Someone else has written this key");
});
