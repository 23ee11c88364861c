import { createGuard } from "haltline-guard";
import { teamOf } from "haltline-guard/team";

/** Each agent has a key of its own, and all three work in one task tree. */
export async function join(_agent, delegation) {
  const task = await createGuard().startTask(
    delegation ? { delegation } : { goal: "Copy the site's pages, politely." },
  );
  const { context, messages, plans, audit } = teamOf(task);
  const inbox = messages.receive();
  return {
    delegate: async (agent, goal) => (await task.delegate({ agent, goal })).delegation,
    plan: async (steps) => (await plans.submit(steps)).accepted(),
    tool: (name, fn, options) => task.wrap(name, fn, options),
    interval: async () => (await context.get("settings", "interval")).value,
    setInterval: (seconds) => context.update("settings", "interval", () => seconds),
    send: (to, body) => messages.send(to, body),
    async receive() {
      const { value: message } = await inbox.next();
      await message.ack();
      return message.body;
    },
    figures: () => audit.report(),
    veto: (reason) => audit.veto(reason),
  };
}
