import type { Command } from "commander";
import { examples, lazy, section, url } from "../commands";

export function addTraceCommands(program: Command): void {
  program
    .command("traces")
    .description("work with OpenTelemetry traces")
    .command("import")
    .description("load saved OTLP traces: JSON, JSON Lines or protobuf, gzipped or not")
    .argument("<files...>", "or - for standard input")
    .addOption(url)
    .addHelpText(
      "after",
      [
        section("Environment", "HALTLINE_KEY   an agent's key, used before an admin's HALTLINE_TOKEN or saved sign-in"),
        examples("haltline traces import traces.json"),
      ].join("\n"),
    )
    .action(lazy(() => import("./import"), "importTraces"));
}
