import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { Bodies, compressNow } from "../bodies";
import type { Keys } from "../secret";
import type { AsideRequest } from "./aside";

const derived = workerData as Record<string, Uint8Array>;
const bodies = new Bodies({ derive: (purpose) => Buffer.from(derived[purpose] as Uint8Array) } as Keys);
const port = parentPort as MessagePort;

port.on("message", ({ json, options }: AsideRequest) =>
  port.postMessage(compressNow(bodies.pack(JSON.parse(json), options))),
);
