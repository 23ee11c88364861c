import type { Command } from "commander";

export function addBrakeCommands(_program: Command): void {}
