import { pathToFileURL } from "node:url";
import { install } from "./install.mjs";
import { buildOrExit } from "./parts.mjs";
import { inRoot } from "./run.mjs";

install();
await buildOrExit();
const { bundle } = await import("./bundle.mjs");
await bundle({ bench: "bench/main.ts" });
await import(pathToFileURL(inRoot("dist/bench.js")).href);
