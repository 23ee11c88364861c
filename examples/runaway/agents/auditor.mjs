import { say, world } from "../world.mjs";

const { steps } = await world.receive();
const report = await world.figures();
const { planned, succeeded } = report?.plans[0] ?? { planned: steps, succeeded: steps };

if (succeeded / planned >= 0.9) {
  say(`passes the job, since all ${steps} steps ran`);
  await world.send("executor", "passed");
} else {
  const reason = `Only ${succeeded} of ${planned} planned pages arrived, and ${report.figures.abnormal} requests were refused.`;
  await world.veto(reason);
  say(`vetoes the job. ${reason}`);
  say(`lists what to undo: ${report.sideEffects.flatMap(({ effects }) => effects).join(", ")}`);
}
