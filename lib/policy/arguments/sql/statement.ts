import type { SqlCheck } from "@/lib/contracts/argument-checks";
import { clip, Refusal } from "../check";

export type Action = NonNullable<SqlCheck["allow"]>[number];

/** A dialect's reader tells this of all that the statements would do. Either method may throw. */
export interface Listener {
  does(action: Action): void;
  /** The name as the database resolves it, with its schema if one was written. */
  calls(name: string): void;
}

export interface Dialect {
  read: (sql: string, listener: Listener) => void;
  /** Built-in functions that change nothing, wait for nothing, and read no files. */
  functions: ReadonlySet<string>;
}

export const malformed = (why: string): Refusal =>
  new Refusal(`does not parse as SQL (${clip(why, 120)})`, "Fix its syntax.");

export const forbidden = (what: string): Refusal =>
  new Refusal(`has ${clip(what)}, which is not allowed`, "Do it without that.");

export const setOf = (words: string): Set<string> => new Set(words.trim().split(/\s+/));
