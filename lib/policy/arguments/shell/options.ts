import { clip } from "../check";
import { sideEffect, unknownWord } from "./refusal";
import { mayBeOption, type Word } from "./words";

/** How a command's options are read, and which of them make it write or run something. Names are parted by spaces. */
export interface Usage {
  risky?: string;
  /** Options that take a value. Naming one is never needed for safety: it saves refusing a value that looks risky. */
  valued?: string;
  /** Options that take no value, after which `--` surely ends the options. */
  flags?: string;
  /** `-name` is one option, as in Go, not a cluster of letters. */
  longOnly?: boolean;
}

export interface Reading {
  operands: Word[];
  options: { name: string; value?: Word }[];
}

const has = (names: string | undefined, name: string): boolean => ` ${names} `.includes(` ${name} `);

/** Reads options as getopt does. The first `listed` words are spelt out in the policy, which vouches for them. */
export function readOptions(command: string, words: Word[], listed: number, usage: Usage): Reading {
  const reading: Reading = { operands: [], options: [] };
  const risky = usage.risky?.split(" ") ?? [];
  let mayBeValue = false;

  for (let index = 0; index < words.length; index++) {
    const word = words[index] as Word;
    const afterOption = mayBeValue;
    mayBeValue = false;
    if (!mayBeOption(word)) {
      reading.operands.push(word);
      continue;
    }
    if (word.known && word.text === "--") {
      if (afterOption) continue;
      return { ...reading, operands: [...reading.operands, ...words.slice(index + 1)] };
    }
    if (word.spread === "split") throw unknownWord(command);

    const take = (name: string, attached: string | undefined): void => {
      // Most programs take any unambiguous start of a long option's name.
      const isRisky = risky.some((each) => each === name || (name.length > 2 && each.startsWith(name)));
      if (isRisky && index >= listed) throw sideEffect(command, clip(name));
      let value = attached === undefined ? undefined : { ...word, text: attached };
      if (!value && has(usage.valued, name)) {
        value = words[++index];
        if (value?.spread && mayBeOption(value)) throw unknownWord(command);
      }
      mayBeValue = !value && !has(usage.flags, name) && !/^-\d$/.test(name);
      reading.options.push({ name, value });
    };

    if (word.text.startsWith("--") || usage.longOnly) {
      const [, name = "", value] = /^-*([^=]*)(?:=(.*))?$/s.exec(word.text) ?? [];
      if (!word.known && value === undefined) throw unknownWord(command);
      take(`--${name}`, value);
      continue;
    }
    const letters = word.text.slice(1).split("");
    const valuedAt = letters.findIndex((letter) => has(usage.valued, `-${letter}`));
    const rest = word.text.slice(valuedAt + 2);
    if (!word.known && (valuedAt < 0 || rest === "")) throw unknownWord(command);
    for (const letter of valuedAt < 0 ? letters : letters.slice(0, valuedAt)) take(`-${letter}`, undefined);
    if (valuedAt >= 0) take(`-${letters[valuedAt]}`, rest || undefined);
  }
  return reading;
}
