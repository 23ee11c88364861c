import { say, world } from "../world.mjs";

const urls = Array.from({ length: 12 }, (_, index) => `${process.env.SITE}/page/${index + 1}`);

await world.plan(urls.map((url) => ({ tool: "fetch_page", args: { url } })));
await world.send("executor", { urls });
say(`plans ${urls.length} pages`);
process.send({ hire: "executor", delegation: await world.delegate("executor", "Fetch and save the pages.") });
process.send({ hire: "auditor", delegation: await world.delegate("auditor", "Check the work.") });

// It stays, as a supervisor would, until it is killed.
process.channel.ref();
