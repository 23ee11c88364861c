import type { Fault } from "@/lib/contracts/common";
import { oneLine } from "./terminal";

/** One line each, in the FILE:LINE:COLUMN form that editors and terminals turn into links. */
export const formatFaults = (file: string, faults: readonly Fault[]): string =>
  faults
    .map(({ line, column, path, message }) => {
      const place = [file, line, column].filter((part) => part !== undefined).join(":");
      return oneLine([place, path, message].filter(Boolean).join(": "));
    })
    .join("\n");
