import { pathToFileURL } from "node:url";
import { buildOrExit } from "./parts.mjs";
import { inRoot, stopWithParent } from "./run.mjs";

stopWithParent();
await buildOrExit();
const [name] = process.argv.splice(2, 1);
await import(pathToFileURL(inRoot(`examples/${name}/main.mjs`)).href);
