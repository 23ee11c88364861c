import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "@playwright/test";
import { createGuard } from "haltline-guard";
import { findChromium } from "@/scripts/system.mjs";
import { type Client, PASSWORD } from "@/test/support/api";
import { median } from "./workload";

const CALLS = 41;

/** Times the approval loop as its users meet it: through the guard library, and in a real browser. */
export async function measureLoop(server: Client): Promise<Record<string, number>> {
  const reviewer = await server.person();
  const task = await createGuard({ url: server.url, key: await server.key("support") }).startTask({ goal: "Pay out" });
  const browser = await chromium.launch({ executablePath: findChromium() });
  try {
    const page = await browser.newPage();
    await page.goto(`${server.url}/sign-in`);
    await page.getByLabel("E-mail").fill(reviewer.email);
    await page.getByLabel("Password", { exact: true }).fill(PASSWORD);
    await Promise.all([page.waitForEvent("websocket"), page.keyboard.press("Enter")]);

    const [shown, heard, allowed]: [number[], number[], number[]] = [[], [], []];
    for (let n = 0; n < CALLS; n++) {
      const order = `order-${n}-held`;
      const seen = page.evaluate(
        (text) =>
          new Promise<number>((resolve) => {
            const observer = new MutationObserver(
              () => document.body.textContent.includes(text) && (observer.disconnect(), resolve(Date.now())),
            );
            observer.observe(document.body, { subtree: true, childList: true, characterData: true });
          }),
        order,
      );
      await sleep(100);
      const askedAt = Date.now();
      const ran = task.run("payout", { order }, () => performance.now());
      shown.push((await seen) - askedAt);
      await sleep(100);
      const { items } = (await reviewer.get("/v1/approvals")) as { items: [{ id: string; argsHash: string }] };
      const approvedAt = performance.now();
      await reviewer.approve(items[0]);
      heard.push((await ran) - approvedAt);
    }
    await page.close();

    for (let n = 0; n < 1000; n++) {
      const startedAt = performance.now();
      await task.run("refund", { order: `order-${n}`, amount: 5 }, () => "done");
      allowed.push(performance.now() - startedAt);
    }
    return {
      "ask to card, ms": median(shown),
      "approval to tool, ms": median(heard),
      "allowed call through the guard, ms": median(allowed),
    };
  } finally {
    await browser.close();
  }
}
