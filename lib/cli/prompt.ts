import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { Failure } from "./failure";

/** Asks on the terminal. A hidden answer is not echoed. */
export async function prompt(question: string, { hidden = false } = {}): Promise<string> {
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const terminal = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
  // Only now, when the terminal has stopped echoing.
  if (hidden) process.stderr.write(question);
  const closed = new AbortController();
  terminal.once("close", () => closed.abort());
  try {
    return await terminal.question(question, { signal: closed.signal });
  } catch {
    throw new Failure("Cancelled.");
  } finally {
    terminal.close();
    if (hidden) process.stderr.write("\n");
  }
}
