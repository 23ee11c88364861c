import { type Command, Option } from "commander";
import { data, examples, lazy, section, url } from "../commands";

const output = new Option("-o, --output <file>", "where to write it (default: standard output)");

function addProofCommands(audit: Command): void {
  audit
    .command("export")
    .description("write the whole audit log as JSON Lines that end with a signed checkpoint")
    .addOption(output)
    .addOption(url)
    .addHelpText("after", examples("haltline audit export > audit.jsonl"))
    .action(lazy(() => import("./online"), "exportLog"));

  audit
    .command("verify")
    .description("check an export, with no server")
    .argument("<file>", "an export or a streamed file, or - for standard input")
    .option("--public-key <key>", "the server's key from `haltline audit key`, or a file that holds it")
    .option(
      "--checkpoint <file>",
      "checkpoints that were kept elsewhere: an earlier export, its last line, or a stream",
    )
    .option("--json", "print the result as JSON")
    .addHelpText(
      "after",
      examples("haltline audit verify audit.jsonl --public-key haltline.pub --checkpoint january.jsonl"),
    )
    .action(lazy(() => import("./verify"), "verify"));

  audit
    .command("check")
    .description("have the server compare what it stores and shows with its audit log")
    .option("--call <id>", "only this call")
    .option("--json", "print the result as JSON")
    .addOption(url)
    .action(lazy(() => import("./online"), "check"));

  audit
    .command("report")
    .description("write a printable HTML account for an auditor")
    .option("--from <day>", "the first day, in UTC, or a time with its zone")
    .option("--to <day>", "the last day, or a time")
    .option("--user <name>", "only this user's tasks")
    .option("--task <id>", "only this task's tree")
    .addOption(output)
    .addOption(url)
    .addHelpText("after", examples("haltline audit report --from 2027-01-01 --to 2027-03-31 -o q1.html"))
    .action(lazy(() => import("./online"), "report"));

  audit
    .command("key")
    .description("print the public key of the server's checkpoints, to keep elsewhere")
    .addOption(url)
    .action(lazy(() => import("./online"), "printKey"));

  audit
    .command("find-secret")
    .description("list every place in which a secret appeared; it is asked for, or read from standard input")
    .addOption(url)
    .addHelpText("after", examples("haltline audit find-secret < leaked-key.pem"))
    .action(lazy(() => import("./online"), "findSecret"));
}

export function addAuditCommands(program: Command): void {
  addProofCommands(program.command("audit").description("export, verify and report on the audit log"));

  program
    .command("erase")
    .description("erase one user's name and the text of all their tasks, for good")
    .requiredOption("--user <name>", "as the application gave it when it started their tasks")
    .option("--dry-run", "only count what would be erased")
    .addOption(url)
    .addHelpText("after", examples("haltline erase --user ann@example.com"))
    .action(lazy(() => import("./online"), "erase"));

  const database = section("Environment", "DATABASE_URL   a PostgreSQL server, in place of the data folder");
  program
    .command("backup")
    .description("write all data, as of one moment, to a file; the server may keep running")
    .argument("<file>", "a new file, or - for standard output")
    .addOption(data)
    .addHelpText("after", `${database}\n${examples("haltline backup haltline-2027-03-01.jsonl.gz")}`)
    .action(lazy(() => import("./database"), "backup"));

  program
    .command("restore")
    .description("load a backup into a new data folder or an empty PostgreSQL database")
    .argument("<file>", "a backup, or - for standard input")
    .addOption(data)
    .option("--secret-file <file>", "the old data folder's file `secret` (default: HALTLINE_SECRET)")
    .addHelpText(
      "after",
      `${database}\n${examples("haltline restore backup.jsonl.gz --data restored --secret-file .haltline/secret")}`,
    )
    .action(lazy(() => import("./database"), "restore"));

  program
    .command("migrate")
    .description("bring the database's schema up to date, without serving")
    .option("--grant <role>", "let this role serve, but never change the audit log")
    .addOption(data)
    .addHelpText("after", examples("DATABASE_URL=postgres://owner@db/haltline haltline migrate --grant haltline_app"))
    .action(lazy(() => import("./database"), "migrate"));
}
