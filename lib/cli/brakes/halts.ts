import { HALT_SCOPES, type HaltView, type NewHalt } from "@/lib/contracts/brakes";
import type { Page } from "@/lib/contracts/common";
import type { ServerOption } from "../address";
import { request, type Server, signedIn } from "../api";
import { Failure } from "../failure";
import { oneLine, print } from "../terminal";

type Subject = Pick<HaltView, "scope" | "target">;

const subjectOf = ({ scope, target }: Subject): string =>
  target === null ? "everything" : `the ${scope} ${oneLine(target)}`;

/** Nothing is guessed: a halt that missed its mark would seem to have stopped something. */
function parseSubject(command: "halt" | "resume", word: string | undefined, name: string | undefined): Subject {
  const scope = HALT_SCOPES.find((each) => each === word);
  if (scope && (scope === "all" ? name === undefined : name))
    return { scope, target: (scope === "task" ? name?.toLowerCase() : name) ?? null };
  const forms = ["all", "agent NAME", "tool NAME", "task ID"].map((form) => `  haltline ${command} ${form}`);
  throw new Failure([`Nothing was ${command === "halt" ? "halted" : "resumed"}. Use one of:`, ...forms].join("\n"));
}

const inForce = async (server: Server): Promise<HaltView[]> =>
  (await request<Page<HaltView>>(server, "GET", "/v1/halts")).items;

function listed(halts: HaltView[]): string {
  const lines = halts.map(({ scope, target, by, note, createdAt }) =>
    oneLine(`  ${scope}${target === null ? "" : ` ${target}`}  (by ${by} at ${createdAt})${note ? `: ${note}` : ""}`),
  );
  return lines.length > 0 ? ["Halts in force:", ...lines].join("\n") : "No halt is in force.";
}

export async function halt(
  word: string | undefined,
  name: string | undefined,
  options: ServerOption & { note?: string; json?: boolean },
): Promise<void> {
  if (word === "list" && name === undefined) {
    const halts = await inForce(signedIn(options));
    return print(options.json ? JSON.stringify(halts) : listed(halts));
  }
  const { scope, target } = parseSubject("halt", word, name);
  const wanted: NewHalt = { scope, id: target ?? undefined, note: options.note };
  const made = await request<HaltView>(signedIn(options), "POST", "/v1/halts", wanted);
  if (options.json) print(JSON.stringify(made));
  else print(`Halted ${subjectOf(made)}. A call that is already running is not interrupted.`);
}

export async function resume(word: string | undefined, name: string | undefined, options: ServerOption): Promise<void> {
  const subject = parseSubject("resume", word, name);
  const server = signedIn(options);
  const halts = await inForce(server);
  const found = halts.find(({ scope, target }) => scope === subject.scope && target === subject.target);
  if (!found) throw new Failure(`There is no halt of ${subjectOf(subject)}.\n${listed(halts)}`);
  await request(server, "DELETE", `/v1/halts/${found.id}`);
  print(`Lifted the halt of ${subjectOf(found)}.\n${listed(halts.filter((each) => each !== found))}`);
}
