import { everyItem, having, type Link } from "./link.js";
import type { TreeCall, TreeReport, VetoAnswer } from "./wire.js";

/** For an agent that the policy makes an auditor. It can still look after its tree is halted or vetoed. */
export class Audit {
  readonly #link: Link;

  constructor(link: Link) {
    this.#link = link;
  }

  /** The tree's figures, plans, budgets, veto and side effects. */
  report(): Promise<TreeReport> {
    const { channel, signal } = this.#link;
    return channel.asTask({ path: "/v1/tree", expects: having<TreeReport>("figures", "veto"), signal });
  }

  /** Every call of the tree, oldest first, with secrets masked. */
  calls(): Promise<TreeCall[]> {
    return everyItem(this.#link, "/v1/tree/calls", having<TreeCall>("id", "tool", "state"));
  }

  /** Stops the whole tree for good, and raises an alert. */
  veto(reason: string): Promise<VetoAnswer> {
    // A model's long finding is cut, since refusing it would let the tree go on.
    const body = JSON.stringify({ reason: reason.slice(0, 4000) || "No reason was given." });
    return this.#link.channel.asTask({ path: "/v1/vetoes", body, expects: having<VetoAnswer>("state") });
  }
}
