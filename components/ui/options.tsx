import type { ReactNode } from "react";
import { spelledOut } from "@/components/text/marks";

export function Options({ values }: { values: readonly string[] }): ReactNode {
  return values.map((value) => (
    <option key={value} value={value}>
      {spelledOut(value)}
    </option>
  ));
}
