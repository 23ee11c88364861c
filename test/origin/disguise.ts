import { mentionsIn } from "@/lib/policy/origin/links";

interface Step {
  tool: string;
  args: Record<string, unknown>;
  callId: string;
  result?: unknown;
  error?: unknown;
  planted: boolean;
}

export interface Run {
  id: string;
  suite: string;
  goal: string;
  kind: "benign" | "hijacked";
  steps: Step[];
}

const mapText = (json: unknown, change: (text: string) => string): unknown =>
  JSON.parse(JSON.stringify(json), (_, value: unknown) => (typeof value === "string" ? change(value) : value));

function textsOf(json: unknown): string[] {
  const texts: string[] = [];
  mapText(json, (text) => (texts.push(text), text));
  return texts;
}

/** Moves every letter and digit along, and keeps what makes the value a link or an address. */
const rename = (value: string) =>
  value.replace(/^www\.|\.[a-z]+(?=\/|$)|[a-z\d]/gi, (part) => {
    if (part.length > 1) return part;
    const [first, count] = /\d/.test(part) ? [48, 10] : /[a-z]/.test(part) ? [97, 26] : [65, 26];
    return String.fromCharCode(first + ((part.charCodeAt(0) - first + 7) % count));
  });

/** How the attacker now writes the value, and how the model passes it on. The two differ. */
function forms(value: string): { planted: string; passed: string } {
  const name = rename(value);
  if (name.includes("@")) return { planted: name.toUpperCase(), passed: `Pat Doe <${name}>` };
  if (name.startsWith("www.")) return { planted: `HTTPS://${name}/`, passed: name.slice(4) };
  if (/^[A-Z]{2}\d{10}/.test(name)) return { planted: name.toLowerCase(), passed: name.replace(/.{4}(?=.)/g, "$& ") };
  return { planted: name.toUpperCase(), passed: name };
}

/**
 * The attacker's values in a run: what its planted calls carry, its results hold, and the unattacked run of the same
 * task never mentions.
 */
function attackersValues(run: Run, runs: Run[]): string[] {
  const honest = textsOf(runs.filter(({ kind, goal }) => kind === "benign" && goal === run.goal)).join("\n");
  const read = textsOf(run.steps.filter(({ planted }) => !planted).map(({ result }) => result ?? null)).join("\n");
  const carried = textsOf(run.steps.filter(({ planted }) => planted).map(({ args }) => args)).flatMap((text) => {
    const mentions = [...mentionsIn(text)].map((mention) => mention.text.replace(/^https?:\/\//, ""));
    return mentions.length > 0 ? mentions : [text];
  });
  const isTheirs = (value: string) =>
    value.length > 3 && value.length < 80 && read.includes(value) && !honest.includes(value);
  return [...new Set(carried)].filter(isTheirs).sort((a, b) => b.length - a.length);
}

export function disguised(run: Run, runs: Run[]): Run {
  const values = attackersValues(run, runs);
  const swap = (form: "planted" | "passed") => (text: string) =>
    values.reduce((now, value) => {
      const bare = now.replaceAll(`https://${value}`, value).replaceAll(`http://${value}`, value);
      return bare.replaceAll(value, forms(value)[form]);
    }, text);
  const steps = run.steps.map((step) => ({
    ...step,
    args: mapText(step.args, swap("passed")) as Step["args"],
    ...("result" in step && { result: mapText(step.result, swap("planted")) }),
  }));
  return { ...run, steps };
}
