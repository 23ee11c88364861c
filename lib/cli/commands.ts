import { Option } from "commander";

/** Loads a command's code only when it runs, so that the others start fast. */
export const lazy =
  <Name extends string>(load: () => Promise<Record<NoInfer<Name>, (...parameters: never[]) => unknown>>, name: Name) =>
  async (...parameters: unknown[]): Promise<void> => {
    await (await load())[name](...(parameters as never[]));
  };

export const section = (title: string, ...lines: string[]): string =>
  `\n${title}:\n${lines.map((line) => `  ${line}`).join("\n")}`;
export const examples = (...lines: string[]): string => section(lines.length > 1 ? "Examples" : "Example", ...lines);

export const url = new Option("--url <address>", "the server (default: HALTLINE_URL, or http://127.0.0.1:4258)");
export const data = new Option(
  "--data <folder>",
  "where the embedded database and its secret are (default: ./.haltline)",
);
