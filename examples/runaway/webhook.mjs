import { randomBytes } from "node:crypto";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Webhook } from "standardwebhooks";
import { listen } from "./listen.mjs";

/** Stands in for your pager. It takes only alerts whose signature is right. */
export async function startWebhook(onAlert) {
  const secret = `whsec_${randomBytes(32).toString("base64")}`;
  const alerts = [];
  const server = await listen(async (request, response) => {
    try {
      const { type, data } = new Webhook(secret).verify(await text(request), request.headers);
      if (type === "alert.raised" && !alerts.some(({ id }) => id === data.id)) {
        alerts.push(data);
        onAlert(data);
      }
      response.end();
    } catch {
      response.writeHead(401).end();
    }
  });

  async function waitFor(kind, signal) {
    while (!alerts.some((alert) => alert.kind === kind)) await sleep(50, undefined, { signal });
  }

  return { ...server, secret, alerts, waitFor };
}
