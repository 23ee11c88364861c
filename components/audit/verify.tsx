import { type ReactNode, useState } from "react";
import { Inline } from "@/components/text/literal";
import { count } from "@/components/ui/format";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import type { CheckProgress, WholeCheck } from "@/lib/contracts/audit";
import { Discrepancies } from "./discrepancies";
import { post, useRecorded } from "./downloads";

async function checkAll(onProgress: (share: number) => void): Promise<WholeCheck> {
  const reader = (await post("/v1/audit/check")).body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop() as string;
    for (const progress of lines.map((line) => JSON.parse(line) as CheckProgress)) {
      if ("result" in progress) return progress.result;
      onProgress(progress.done / Math.max(progress.of, 1));
    }
  }
  throw new Error("The server stopped before the check was done.");
}

function Result({ result }: { result: WholeCheck }): ReactNode {
  const { checkpoint, rows, erasedRows, discrepancies, discrepancyCount } = result;
  if (!checkpoint.refused && discrepancyCount === 0) {
    return (
      <Notice tone="allow">
        Intact: {count(checkpoint.n, "entry", "entries")}, and {count(rows, "stored row")} in agreement with them
        {erasedRows > 0 && ` (${erasedRows} erased)`}. Only a checkpoint kept elsewhere can show that the whole database
        was not set back.
      </Notice>
    );
  }
  return (
    <Notice tone="deny">
      <div tabIndex={0} role="group" aria-label="What was found" className="grid max-h-48 gap-1 overflow-y-auto">
        <p className="font-semibold">The record has been altered.</p>
        {checkpoint.refused && <Inline text={`${checkpoint.refused.message} Rows after it were not compared.`} />}
        <Discrepancies found={discrepancies} linked />
        {discrepancyCount > discrepancies.length && <p>And {discrepancyCount - discrepancies.length} more.</p>}
      </div>
    </Notice>
  );
}

export function useVerify(): { start: () => void; isPending: boolean; outcome: ReactNode } {
  const [share, setShare] = useState(0);
  const { mutate, isPending, data, error } = useRecorded(() => (setShare(0), checkAll(setShare)));
  const outcome = isPending ? (
    <Notice tone="neutral">Verifying: {Math.floor(share * 100)}%</Notice>
  ) : data ? (
    <Result result={data} />
  ) : (
    <ErrorNotice error={error} />
  );
  return { start: () => mutate(), isPending, outcome };
}
