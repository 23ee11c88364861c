import type { WebSocketRoute } from "@playwright/test";
import { ask } from "./support/agents";
import { button, expect, isLive, rows, section, test } from "./support/fixtures";

test("a reconnect misses neither an arrival nor a closure", async ({ open, agents }) => {
  const [leaving, staying] = [await agents.start(), await agents.start()];
  await ask(leaving, "refund", { amount: 1 });
  let socket: WebSocketRoute | undefined;
  let online = true;
  const page = await open("reviewer", "/", (fresh) =>
    fresh.routeWebSocket(/socket\.io/, (route) => (online ? (socket = route).connectToServer() : route.close())),
  );
  await expect(rows(page, "Held calls")).toHaveText([/amount: 1/]);

  online = false;
  await socket?.close();
  await expect(page.getByText("Connection lost.")).toBeVisible();
  await leaving.end();
  await ask(staying, "refund", { amount: 2 });
  online = true;
  await expect(rows(page, "Held calls")).toHaveText([/amount: 2/]);
  await expect(page.getByText("Connection lost.")).toBeHidden();
});

test("an answer fails loudly while the server is down, and works after its restart", async ({
  open,
  agents,
  server,
}) => {
  const refund = await ask(await agents.start(), "refund", { amount: 1 });
  const page = await open("reviewer");
  await expect(section(page, "Earlier steps")).toContainText("first call");
  await server.kill();
  try {
    await button(page, "Deny").click();
    await expect(page.getByText("Your answer to refund did not go through.")).toBeVisible();
    await expect(page.getByText("Connection lost.")).toBeVisible();
  } finally {
    await server.start();
  }
  await isLive(page);
  await button(page, "Approve").click();
  expect(await refund.outcome).toBe("ran");
  expect(refund.runs).toHaveLength(1);
});
