import { pathToFileURL } from "node:url";
import { buildOrExit } from "./parts.mjs";
import { inRoot, stopWithParent } from "./run.mjs";

stopWithParent();
await buildOrExit();
// In this process, so that a signal reaches the server itself.
process.argv.splice(2, 0, "serve");
await import(pathToFileURL(inRoot("dist/haltline.js")).href);
