import { Radio } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { treeKey, usePaged } from "@/components/api/queries";
import { traceOf } from "@/components/calls/links";
import { Inline } from "@/components/text/literal";
import { Badge } from "@/components/ui/badge";
import { Empty } from "@/components/ui/empty";
import { count, fullTime, span } from "@/components/ui/format";
import { Pending } from "@/components/ui/pending";
import { ROW, VirtualList } from "@/components/ui/virtual-list";
import type { TraceSummary } from "@/lib/contracts/traces";

const keyOf = ({ traceId }: TraceSummary): string => traceId;

function TraceRow({ trace }: { trace: TraceSummary }): ReactNode {
  const { traceId, name, service, agent, spans, startedAt, durationMs, guarded } = trace;
  return (
    <Link prefetch={false} href={traceOf(traceId)} className={`${ROW} flex items-center gap-2 py-2`}>
      <span className="min-w-0 flex-1">
        <span className="block truncate font-medium">
          <Inline text={name || traceId} />
        </span>
        <span className="block truncate text-xs text-muted">
          <Inline
            text={[service, agent ?? "imported", fullTime(startedAt), span(durationMs)].filter(Boolean).join(" · ")}
          />
        </span>
      </span>
      {guarded && <Badge tone="info">has a task</Badge>}
      <Badge>{count(spans, "span")}</Badge>
    </Link>
  );
}

/** The traces that OpenTelemetry sent, with a task or without. */
export function SpanTraces(): ReactNode {
  const traces = usePaged<TraceSummary>(treeKey(null), "/v1/traces", { limit: 50 });
  if (!traces.items) return <Pending query={traces} />;
  if (traces.items.length === 0)
    return (
      <Empty icon={Radio} title="No spans yet">
        Point an OTLP exporter at <code>/v1/traces</code> with an agent&apos;s key, or load a saved file with{" "}
        <code>haltline traces import</code>.
      </Empty>
    );
  return (
    <VirtualList label="Traces" items={traces.items} keyOf={keyOf} rowHeight={53} loadMore={traces.loadMore}>
      {(trace) => <TraceRow trace={trace} />}
    </VirtualList>
  );
}
