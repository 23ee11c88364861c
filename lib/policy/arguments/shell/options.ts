import { clip } from "../check";
import { sideEffect, unknownWord } from "./refusal";
import { mayBeOption, type Word } from "./words";

/** How a command's options are read, and which of them make it write or run something. Names are parted by spaces. */
export interface Usage {
  risky?: string;
  /** Options that surely take a value, which is then not read as an option. Leaving one out is safe. */
  valued?: string;
  /** Options that surely take no value. The word after any other may be its value, even if it is `--`. */
  flags?: string;
  /** `-name` is one option, as in Go, not a cluster of letters. */
  longOnly?: boolean;
}

export interface Reading {
  operands: Word[];
  options: { name: string; value?: Word }[];
}

const has = (names: string | undefined, name: string): boolean => ` ${names} `.includes(` ${name} `);

function isRisky(name: string, { risky = "", valued, longOnly }: Usage): boolean {
  // Most programs take any unambiguous start of a long option's name.
  const mayBeShortened = name.length > (longOnly ? 3 : 2) && !has(valued, name);
  return has(risky, name) || (mayBeShortened && ` ${risky}`.includes(` ${name}`));
}

/** Reads options as getopt does. The first `listed` words are spelt out in the policy, which vouches for them. */
export function readOptions(command: string, words: Word[], listed: number, usage: Usage): Reading {
  const reading: Reading = { operands: [], options: [] };
  let mayBeValue = false;

  for (let index = 0; index < words.length; index++) {
    const word = words[index] as Word;
    let afterOption = mayBeValue;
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

    const isListed = index < listed;
    const take = (name: string, attached: string | undefined): void => {
      let value = attached === undefined ? undefined : { ...word, text: attached };
      const next = words[index + 1];
      // If this may itself be a value, the next word may be an option after all.
      if (!value && next && has(usage.valued, name) && !(mayBeOption(next) && (afterOption || next.spread))) {
        value = words[++index];
      }
      const discards = /^(?:-o|--output)$/.test(name) && value?.known && value.text === "/dev/null";
      if (isRisky(name, usage) && !isListed && !discards) throw sideEffect(command, clip(name));
      if (value?.spread && value === next) reading.operands.push(value);
      mayBeValue = !value && !has(usage.flags, name) && !/^-\d$/.test(name);
      afterOption ||= mayBeValue;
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
