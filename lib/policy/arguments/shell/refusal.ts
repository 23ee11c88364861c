import { Refusal } from "../check";

export const unknowable = (what: string): Refusal =>
  new Refusal(`has ${what}, whose effect cannot be known before it runs`, "Write the command out in plain words.");

export const unknownWord = (command: string): Refusal =>
  new Refusal(
    `gives ${command} a word that is not known before it runs, and some words make it write or run something`,
    "Write the word out, or start it with ./ and put quotes around a variable.",
  );

export const sideEffect = (command: string, what: string): Refusal =>
  new Refusal(`runs ${command} with ${what}, which can make it write or run something else`, "Leave that out.");
