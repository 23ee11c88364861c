import { hash } from "node:crypto";
import type { Break } from "@/lib/contracts/audit";

const START = /^\{"v":1,"n":(\d{1,15}),"at":"[^"]{1,40}","prev":"([\w-]{43})",/;

export interface Position {
  length: number;
  /** Of the last entry. The first entry follows a random value, which names the chain. */
  hash?: string;
}

export const hashBefore = (line: string): string | undefined => START.exec(line)?.[2];

/** Follows a chain of entries, line by line, and keeps the first place at which it does not hold. */
export class Links implements Position {
  length: number;
  hash: string | undefined;
  broken: Break | undefined;

  constructor(from: Position = { length: 0 }) {
    this.length = from.length;
    this.hash = from.hash;
  }

  add(line: string): void {
    const [, number, before] = (line.endsWith("}") && START.exec(line)) || [];
    const [n, next] = [Number(number), this.length + 1];
    if (this.broken) {
      if (this.broken.kind === "removed" && n === next) {
        this.broken = { entry: n, kind: "reordered", message: `Entry ${n} was reordered: it stands after later ones.` };
      }
    } else if (!before || (n !== next && before === this.hash)) {
      this.fail(next, "changed", "was changed: what stands in its place is not that entry in format 1");
    } else if (n > next) this.fail(next, "removed", `was removed: the next one is entry ${n}`);
    else if (n < next) this.fail(n, "inserted", `was inserted a second time, after entry ${this.length}`);
    else if (this.hash !== undefined && before !== this.hash) {
      this.fail(this.length, "changed", `was changed: its hash is not the one that entry ${n} names`);
    } else {
      this.length = n;
      this.hash = hash("sha256", line, "base64url");
    }
  }

  /** `witness` says that the chain ends here, with this hash. */
  endsAt(end: Position, witness: string): void {
    if (end.length > this.length) {
      this.fail(
        this.length + 1,
        "cut off",
        `was cut off, with any that followed: ${witness} counts ${end.length} entries`,
      );
    } else if (end.length < this.length) {
      this.fail(end.length + 1, "inserted", `was inserted: ${witness} counts only ${end.length} entries`);
    } else if (this.hash !== undefined && end.hash !== this.hash) {
      this.fail(this.length, "changed", `was changed, or the chain up to it rewritten: ${witness} names another hash`);
    }
  }

  /** Only the first counts. */
  fail(entry: number, kind: Break["kind"], fate: string): void {
    this.broken ??= { entry, kind, message: `Entry ${entry} ${fate}.` };
  }
}
