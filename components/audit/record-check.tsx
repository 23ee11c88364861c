import { useQuery } from "@tanstack/react-query";
import { ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { useCall } from "@/components/api/queries";
import { get } from "@/components/api/request";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import type { CallCheck } from "@/lib/contracts/audit";
import { Discrepancies } from "./discrepancies";

/** Whether what is shown of a call is what its audit entries record. It checks again when the call moves on. */
export function RecordCheck({ callId }: { callId: string }): ReactNode {
  const call = useCall(callId);
  const { data, error } = useQuery({
    queryKey: ["record", callId, call.data?.state, call.data?.reviews.length],
    queryFn: ({ signal }) => get<CallCheck>(`/v1/calls/${encodeURIComponent(callId)}/check`, {}, signal),
    enabled: !call.isLoading,
    gcTime: 0,
  });
  if (error) return <ErrorNotice error={error} />;
  if (!data) return <p className="text-xs text-muted">Checking the audit log…</p>;
  if (data.discrepancies.length > 0) {
    return (
      <Notice tone="deny">
        <p className="font-semibold">This call does not agree with the audit log.</p>
        <Discrepancies found={data.discrepancies} />
      </Notice>
    );
  }
  return (
    <p className="flex items-start gap-1.5 text-xs text-muted">
      <ShieldCheck size={14} className="mt-px shrink-0" />
      <span>
        Agrees with audit {data.entries.length === 1 ? "entry" : "entries"} {data.entries.slice(0, 8).join(", ")}
        {data.entries.length > 8 && ` and ${data.entries.length - 8} more`}.
        {data.erased && " Its text was erased, as the log records."}
        {!data.complete && " Later entries were not all searched; an admin can verify the whole log."}
      </span>
    </p>
  );
}
