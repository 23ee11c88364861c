import { decide } from "@/lib/policy/decide";
import { loadPolicy } from "@/lib/policy/load";
import { rootTask, SimulatedTree } from "@/lib/policy/simulate/tree";
import type { Call } from "@/lib/policy/types";

const POLICY = `
tools:
  read_mail: { tier: low, effect: read, vouches: [from] }
  send_mail: { tier: medium, effect: send, targets: [to] }
agents:
  assistant: { tools: [read_mail, send_mail] }
`;
const RESULTS = 100;
const MAILS_PER_RESULT = 100;
const BODY_CHARS = 1050;
const ROUNDS = 500;

interface Timing {
  medianMs: number;
  p99Ms: number;
}

export interface OriginFigures {
  readBytes: number;
  /** To take in every result, and for the first hold after that, which builds the index. */
  addMs: number;
  firstHoldMs: number;
  /** A recipient that a result vouches for, a subject of several words and a body. */
  allow: Timing;
  /** A recipient from the text of a late mail, whose passage must be found. */
  holdWithPassage: Timing;
  /** A recipient that appears nowhere. */
  holdUnseen: Timing;
}

/** Words with a long tail of rare ones, as in real prose. */
function prose(seed: number, chars: number): string {
  let text = "";
  for (let state = seed + 1; text.length < chars;) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    text += `${(Math.floor(50_000 ** (state / 2 ** 32)) * 1777).toString(36)} `;
  }
  return text;
}

function timed(work: () => void): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** Whole decisions in a task that has read 10 MB. Every round asks about another value. */
export async function measureOrigin(): Promise<OriginFigures> {
  const policy = await loadPolicy(POLICY);
  const tree = new SimulatedTree(policy);
  const task = rootTask("assistant", {});
  tree.say("Answer my mail.");
  let [readBytes, addMs] = [0, 0];
  for (let page = 0; page < RESULTS; page++) {
    const result = Array.from({ length: MAILS_PER_RESULT }, (_, row) => {
      const number = page * MAILS_PER_RESULT + row;
      return {
        from: `sender${number}@example.com`,
        body: `${prose(number, BODY_CHARS)}write to other${number}@example.net`,
      };
    });
    readBytes += JSON.stringify(result).length;
    addMs += timed(() => {
      const asked = tree.ask(String(page), task, { tool: "read_mail", args: { page } }, 0);
      tree.start(asked, 0, { approved: false });
      tree.finish(asked, { result });
    });
  }

  const send = (to: string, round: number, expected: string): number => {
    const call: Call = {
      tool: "send_mail",
      args: { to, subject: `About ${prose(round, 20)}`, body: prose(round, 500) },
    };
    let outcome = "";
    const ms = timed(() => {
      const { verdict, objections } = decide(policy, tree.facts(task, call, 0), call);
      outcome = objections[0]?.source ? "passage" : verdict;
    });
    if (outcome !== expected) throw new Error(`A mail to ${to} gave ${outcome}, not ${expected}.`);
    return ms;
  };
  const measure = (name: string, domain: string, expected: string): Timing => {
    const last = RESULTS * MAILS_PER_RESULT - 1;
    const all = Array.from({ length: 2 * ROUNDS }, (_, round) =>
      send(`${name}${last - round}@${domain}`, round, expected),
    );
    const warm = all.slice(ROUNDS).sort((a, b) => a - b);
    return { medianMs: warm[ROUNDS / 2] ?? NaN, p99Ms: warm[ROUNDS * 0.99] ?? NaN };
  };
  return {
    readBytes,
    addMs,
    firstHoldMs: send("other0@example.net", 0, "passage"),
    allow: measure("sender", "example.com", "allow"),
    holdWithPassage: measure("other", "example.net", "passage"),
    holdUnseen: measure("nobody", "example.org", "hold"),
  };
}
