// The agents' code is the same in both runs. Only the world that they join differs.
const { join } = await import(process.env.HALTLINE_KEY ? "./worlds/guarded.mjs" : "./worlds/unguarded.mjs");

export const world = await join(process.env.AGENT, process.env.DELEGATION);

export const say = (text) => process.send({ text });

process.on("disconnect", () => process.exit());
process.channel.unref();
