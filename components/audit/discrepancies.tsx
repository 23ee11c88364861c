import Link from "next/link";
import type { ReactNode } from "react";
import { traceOf } from "@/components/calls/links";
import { Inline } from "@/components/text/literal";
import { describeDiscrepancy, type Discrepancy } from "@/lib/contracts/audit";

const OF_CALL = new Set<Discrepancy["what"]>(["call", "result", "review"]);

export function Discrepancies({ found, linked = false }: { found: Discrepancy[]; linked?: boolean }): ReactNode {
  return (
    <ul className="grid gap-1">
      {found.map((each, index) => (
        <li key={index}>
          <Inline text={describeDiscrepancy(each)} />{" "}
          {linked && each.rootTaskId && (
            <Link className="underline" href={traceOf(each.rootTaskId, OF_CALL.has(each.what) ? each.id : undefined)}>
              Open its trace
            </Link>
          )}
        </li>
      ))}
    </ul>
  );
}
