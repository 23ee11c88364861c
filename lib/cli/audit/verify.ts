import { existsSync } from "node:fs";
import { isPublicKey, isSigned, parseCheckpoint } from "@/lib/audit/checkpoint";
import { Verifier } from "@/lib/audit/verify";
import type { Checkpoint } from "@/lib/contracts/audit";
import { CHECK_FAILED, Failure } from "../failure";
import { readTextFile } from "../files";
import { oneLine, print } from "../terminal";
import { linesIn, openInput } from "./streams";

async function readPublicKey(given: string): Promise<string> {
  const key = (existsSync(given) ? await readTextFile(given) : given).trim();
  if (isPublicKey(key)) return key;
  throw new Failure(
    "--public-key must be the 43 characters that `haltline audit key` prints, or a file that holds them.",
  );
}

async function readCheckpoints(file: string, publicKey: string | undefined): Promise<Checkpoint[]> {
  const found: Checkpoint[] = [];
  let start = "";
  for await (const lines of linesIn(await openInput(file), file)) {
    for (const line of lines) {
      const checkpoint = line.includes('"checkpoint"') ? parseCheckpoint(line) : undefined;
      if (checkpoint) found.push(checkpoint);
      else if (start.length < 10_000) start += line;
    }
  }
  // One checkpoint may have been laid out over several lines.
  const checkpoints = found.length > 0 ? found : [parseCheckpoint(start) ?? []].flat();
  if (checkpoints.length === 0) throw new Failure(`${file} holds no checkpoint. The last line of an export is one.`);
  const key = publicKey ?? checkpoints[0]?.key;
  const bad = checkpoints.find((checkpoint) => checkpoint.key !== key || !isSigned(checkpoint));
  if (bad)
    throw new Failure(
      `The checkpoint of entry ${bad.n} in ${file} is not signed by the key ${oneLine(key ?? "")}, so it proves nothing.`,
    );
  return checkpoints;
}

export async function verify(
  file: string,
  options: { publicKey?: string; checkpoint?: string; json?: boolean },
): Promise<void> {
  const publicKey = options.publicKey === undefined ? undefined : await readPublicKey(options.publicKey);
  const checkpoints = options.checkpoint === undefined ? [] : await readCheckpoints(options.checkpoint, publicKey);
  const verifier = new Verifier({ publicKey, checkpoints });
  for await (const lines of linesIn(await openInput(file), file)) for (const line of lines) verifier.add(line);
  const { isExport, ...result } = verifier.end();
  if (!isExport) {
    throw new Failure(
      `${file} has no line of an audit export. Give it as \`haltline audit export\` wrote it: not packed, and not laid out anew.`,
    );
  }

  const { broken, entries, checkpoint, unchecked } = result;
  if (broken) process.exitCode = CHECK_FAILED;
  if (options.json) print(JSON.stringify({ intact: !broken, ...result }, null, 2));
  else if (broken) print(`FAILED. ${oneLine(broken.message)}`);
  else {
    print(`Intact: ${entries} entries, signed at ${oneLine(checkpoint?.at ?? "")} by the key ${checkpoint?.key}.`);
    print(`\nNot checked:\n${unchecked.map((line) => `- ${line}`).join("\n")}`);
  }
}
