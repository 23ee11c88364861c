import { isJsonObject, type Json, type JsonObject } from "@/lib/contracts/common";
import { valuesAt } from "../arguments/paths";
import { mentionsShown } from "./links";
import type { Plan } from "./plan";
import { eachText, readValues, type Value, valuesIn } from "./values";

export const MAX_TARGETS = 5000;

export interface Target {
  role: "target" | "link" | "doubtful" | "title";
  /** The argument without list positions, which is what an approval covers. */
  argument: string;
  value: Value;
}

const ADDRESS_KEY = /(?:^|[_-])(?:ur[li]|href)s?$|[a-z]U(?:rl|RL)s?$|^UR[LI]$/;
const TITLE_KEY = /(?:^|[_-])(?:title|subject)$|(?:^|[a-z])(?:Title|Subject)$|^(?:TITLE|SUBJECT)$/;

export const approvalKey = (tool: string, { argument, value }: Target): string =>
  `${tool}\0${argument.toLowerCase()}\0${value.key}`;

function eachField(json: Json, visit: (key: string, text: string) => void, key = ""): void {
  if (typeof json === "string") visit(key, json);
  else if (Array.isArray(json)) for (const item of json) eachField(item, visit, key);
  else if (isJsonObject(json)) for (const [name, item] of Object.entries(json)) eachField(item, visit, name);
}

/** Everything in a call that needs an origin, each once. It stops collecting just past `MAX_TARGETS`. */
export function targetsOf({ document, targets, titles }: Plan, args: JsonObject): Target[] {
  const found = new Map<string, Target>();
  const named = new Set<string>();
  const add = (role: Target["role"], argument: string, values: Value[]): void => {
    for (const value of values) {
      const id = `${role === "title"}\0${argument}\0${value.key}`;
      if (found.size > MAX_TARGETS) return;
      if (!found.has(id) || (role === "link" && found.get(id)?.role === "doubtful"))
        found.set(id, { role, argument, value });
      if (role === "target") named.add(value.text);
    }
  };
  const addTitle = (argument: string, text: string): void => {
    if (document.effect !== "read")
      add(
        "title",
        argument,
        readValues(text)
          .slice(0, 1)
          .filter(({ kind }) => kind === "text"),
      );
  };

  for (const { name, path } of targets) {
    for (const { value } of valuesAt(args, path, { anyCase: true })) add("target", name, valuesIn(value, "asked"));
  }
  for (const { name, path } of titles ?? []) {
    for (const { value } of valuesAt(args, path, { anyCase: true }))
      eachField(value, (_, text) => addTitle(name, text));
  }
  for (const [argument, json] of Object.entries(args)) {
    const visitField = (key: string, text: string): void => {
      if (ADDRESS_KEY.test(key) && !named.has(text.trim())) add("target", argument, readValues(text));
      if (!titles && TITLE_KEY.test(key)) addTitle(argument, text);
    };
    eachField(json, visitField, argument);
    eachText(json, (text) => {
      if (named.has(text.trim())) return;
      const seen = new Set<string>();
      for (const { kind, text: link } of mentionsShown(text)) {
        if (found.size > MAX_TARGETS) return;
        if (kind !== "address" && !seen.has(kind + link)) add(kind, argument, readValues(link));
        seen.add(kind + link);
      }
    });
  }
  return [...found.values()];
}
