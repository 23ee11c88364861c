import clsx from "clsx";
import { type ReactNode, useMemo, useState } from "react";
import { Literal } from "@/components/text/literal";
import { Pager } from "@/components/text/pager";
import { Notice } from "@/components/ui/notice";
import { changesBetween } from "./changes";

const PAGE_LINES = 400;
const LOOKS: Record<string, string> = {
  "+": "bg-allow-soft text-allow",
  "-": "bg-deny-soft text-deny",
  "@": "bg-panel font-sans text-muted",
};

export function Diff({ before, after }: { before: string; after: string }): ReactNode {
  const [wantedPage, setPage] = useState(0);
  const lines = useMemo(
    () =>
      changesBetween(before, after)?.hunks.flatMap((hunk) => [
        `@Line ${hunk.newStart}`,
        ...hunk.lines.filter((line) => !line.startsWith("\\")),
      ]),
    [before, after],
  );
  if (!lines) return <Notice tone="neutral">The two texts differ too much to compare line by line.</Notice>;
  if (lines.length === 0) return <p className="text-muted">No line differs.</p>;
  const page = Math.min(wantedPage, Math.ceil(lines.length / PAGE_LINES) - 1);
  return (
    <div>
      <Pager unit="lines" total={lines.length} perPage={PAGE_LINES} page={page} onPage={setPage} />
      <div className="overflow-hidden rounded-md border font-mono text-xs leading-5">
        {lines.slice(page * PAGE_LINES, (page + 1) * PAGE_LINES).map((line, index) => (
          <div key={`${page} ${index}`} className={clsx("flex min-h-5 px-2", LOOKS[line.charAt(0)])}>
            <span className="w-4 shrink-0 select-none">{line.startsWith("@") ? "" : line.charAt(0)}</span>
            <Literal text={line.slice(1)} />
          </div>
        ))}
      </div>
    </div>
  );
}
