import type { Command } from "commander";
import { examples, lazy, url } from "../commands";

export function addBrakeCommands(program: Command): void {
  program
    .command("halt")
    .description("deny the next call of all agents, or of one agent, tool or task")
    .usage("all | agent NAME | tool NAME | task ID | list [options]")
    .argument("[scope]", "all, agent, tool or task; or list, to show the halts in force")
    .argument("[name]", "the agent's or tool's name, or the task's id")
    .option("--note <text>", "why, for your team; agents do not see it")
    .option("--json", "print the halt, or the list, as JSON")
    .addOption(url)
    .addHelpText(
      "after",
      "\nCalls that wait for approval are closed. A call that is already running is not interrupted.\n" +
        examples(
          'haltline halt all --note "Refunds are going to the wrong accounts"',
          "haltline halt tool refund",
          "haltline halt list",
        ),
    )
    .action(lazy(() => import("./halts"), "halt"));

  program
    .command("resume")
    .description("lift a halt")
    .usage("all | agent NAME | tool NAME | task ID [options]")
    .argument("[scope]", "as it was halted: all, agent, tool or task")
    .argument("[name]", "the agent's or tool's name, or the task's id")
    .addOption(url)
    .addHelpText(
      "after",
      "\nIt needs an admin. `resume all` undoes `halt all`, and leaves narrower halts in force.\n" +
        examples("haltline resume all", "haltline resume tool refund"),
    )
    .action(lazy(() => import("./halts"), "resume"));
}
