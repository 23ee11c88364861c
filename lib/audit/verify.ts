import type { Break, Checkpoint } from "@/lib/contracts/audit";
import { isSigned, parseCheckpoint } from "./checkpoint";
import { hashBefore, Links } from "./links";

/** What was kept somewhere else than the export. */
export interface Witnesses {
  publicKey?: string;
  /** Their signatures have been checked. */
  checkpoints?: readonly Checkpoint[];
}

export interface Verification {
  /** False if no line was an entry or a checkpoint. */
  isExport: boolean;
  /** The entries before any break. */
  entries: number;
  checkpoint?: Checkpoint;
  broken?: Break;
  unchecked: string[];
}

/** Checks an export, line by line, in constant memory. */
export class Verifier {
  private readonly links = new Links();
  private readonly earlier: Map<number, Checkpoint>;
  private readonly key: string | undefined;
  private last: Checkpoint | undefined;
  private isExport = false;
  /** The line that broke the chain is the last so far, and only the start of one. */
  private endsTorn = false;

  constructor({ publicKey, checkpoints = [] }: Witnesses = {}) {
    this.earlier = new Map(checkpoints.map((checkpoint) => [checkpoint.n, checkpoint]));
    this.key = publicKey ?? checkpoints[0]?.key;
  }

  add(written: string): void {
    // An editor's line ends and empty lines are no part of an entry.
    const line = written.trim();
    if (line === "") return;
    const { links } = this;
    this.endsTorn = !links.broken && !line.endsWith("}");
    const checkpoint = line.startsWith('{"v":1,"n":') ? undefined : parseCheckpoint(line);
    this.isExport ||= checkpoint !== undefined || hashBefore(line) !== undefined;
    if (checkpoint) return this.meet(checkpoint);
    links.add(line);
    // The next link tells a changed entry from a rewritten chain, so this waits for it.
    const before = this.earlier.get(links.length - 1);
    if (before && !links.broken && hashBefore(line) !== before.hash) this.contradicts(before);
  }

  end(): Verification {
    const { links, last, isExport } = this;
    if (this.endsTorn) links.broken = undefined;
    if (this.endsTorn || last?.n !== links.length) {
      links.fail(
        links.length + 1,
        "cut off",
        "or the checkpoint in its place was cut off: an export ends with a checkpoint",
      );
    }
    const furthest = [...this.earlier.keys()].reduce((a, b) => Math.max(a, b), 0);
    if (furthest > links.length) links.endsAt({ length: furthest }, "the checkpoint held elsewhere");
    return {
      isExport,
      entries: links.length,
      checkpoint: last,
      broken: links.broken,
      unchecked: this.unchecked(furthest),
    };
  }

  private contradicts({ n, at }: Checkpoint): void {
    this.links.fail(n, "rewritten", `or one before it was rewritten: the checkpoint of ${at} names another hash`);
  }

  private meet(checkpoint: Checkpoint): void {
    const { links } = this;
    const { n, hash, key, refused } = checkpoint;
    if (links.broken) return;
    links.endsAt({ length: n, hash }, "the checkpoint");
    const earlier = this.earlier.get(n);
    if (earlier && earlier.hash !== hash) this.contradicts(earlier);
    if (refused) {
      const entry = Number(refused.entry) || 1;
      links.fail(
        entry,
        "rewritten",
        "or a later one was rewritten: the server refused to sign, as it did not write them all",
      );
    } else if (!isSigned(checkpoint)) {
      links.fail(n, "rewritten", "or one before it was rewritten: the checkpoint's signature is not valid");
    } else if (key !== (this.key ?? this.last?.key ?? key)) {
      links.fail(n, "rewritten", `or one before it was rewritten: the checkpoint is signed by another key, ${key}`);
    }
    this.last = checkpoint;
  }

  private unchecked(witnessed: number): string[] {
    const { length } = this.links;
    const signer =
      "Who signed: no public key was given, so a chain that was rewritten and signed with another key would pass.";
    const since =
      witnessed > 0 ? `the earlier checkpoint covers only up to entry ${witnessed}` : "no earlier checkpoint was given";
    return [
      ...(this.key ? [] : [signer]),
      ...(witnessed >= length && length > 0
        ? []
        : [`A rewrite by someone who has the server's secret, or a database that was set back: ${since}.`]),
      "Whether entries came after the last checkpoint.",
      "The bodies and rows in the database, which an export names only by digest: `haltline audit check` compares them.",
    ];
  }
}
