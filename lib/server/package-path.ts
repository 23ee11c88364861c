import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const root = dirname(createRequire(import.meta.url).resolve("haltline/package.json"));

/** A path inside the installed package or the clone, whether this code runs bundled or not. */
export const packagePath = (...parts: string[]): string => join(root, ...parts);
