import { rmSync } from "node:fs";
import { parseArgs } from "node:util";
import { buildOrExit } from "./parts.mjs";
import { inRoot } from "./run.mjs";

const { values, positionals } = parseArgs({ options: { clean: { type: "boolean" } }, allowPositionals: true });
// Earlier builds' chunks and the benchmark pile up in dist, and do not belong in a package.
if (values.clean) rmSync(inRoot("dist"), { recursive: true, force: true });
await buildOrExit(positionals.length > 0 ? positionals : undefined);
