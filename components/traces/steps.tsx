import clsx from "clsx";
import { Flag } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { Button } from "@/components/ui/button";
import { count } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import { setUrlParams, useUrlParam } from "@/components/ui/url";
import { VirtualList } from "@/components/ui/virtual-list";
import type { Trace, TraceSpan } from "@/lib/contracts/traces";
import { CallDetail } from "./call-detail";
import { SpanDetail, TaskStep } from "./span-detail";
import { lengthOfTime, spentWords } from "./spent";
import { StepRow } from "./step-row";
import { inTreeOrder, type Step, timeScale, totalSpent, withoutFolded } from "./waterfall";

const keyOf = ({ span }: Step): string => span.spanId;
const needsLook = ({ flags, failed, verdict, kind }: TraceSpan): boolean =>
  Boolean(flags ?? failed) || verdict === "deny" || kind === "hold";

function Detail({ trace: { traceId, spans }, id }: { trace: Trace; id: string }): ReactNode {
  const chosen = spans.find(({ spanId }) => spanId === id);
  const isOfCall = chosen?.kind === "hold" || chosen?.kind === "review";
  const span = isOfCall ? spans.find(({ spanId }) => spanId === chosen.parentSpanId) : chosen;
  if (!span || span.kind === "call")
    return <CallDetail key={span?.spanId ?? id} id={span?.spanId ?? id} turnId={span?.turnId} />;
  return span.kind === "task" ? (
    <TaskStep key={id} span={span} />
  ) : (
    <SpanDetail key={id} traceId={traceId} span={span} />
  );
}

function Totals({ steps, selectedId }: { steps: Step[]; selectedId: string | null }): ReactNode {
  const words = useMemo(() => {
    const startMs = steps.reduce((first, { span }) => Math.min(first, span.startMs), Infinity);
    const endMs = steps.reduce((last, { span }) => Math.max(last, span.endMs ?? span.startMs), 0);
    return [count(steps.length, "step"), lengthOfTime(endMs - startMs), spentWords(totalSpent(steps))]
      .filter(Boolean)
      .join(" · ");
  }, [steps]);
  const marked = useMemo(() => steps.flatMap(({ span }) => (needsLook(span) ? span.spanId : [])), [steps]);
  const next = marked[(marked.indexOf(selectedId ?? "") + 1) % marked.length];
  return (
    <div className="flex min-h-9 shrink-0 flex-wrap items-center justify-between gap-x-3 border-b pr-2 pl-4 text-xs text-muted">
      <p>{words}</p>
      {next && (
        <Button look="quiet" onClick={() => setUrlParams({ call: next })}>
          <Flag size={12} />
          Next of {marked.length} stopped, failed or flagged
        </Button>
      )}
    </div>
  );
}

/** The waterfall. The chosen step opens beside it. */
export function Steps({ trace }: { trace: Trace }): ReactNode {
  const selectedId = useUrlParam("call");
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const steps = useMemo(() => inTreeOrder(trace.spans), [trace.spans]);
  const share = useMemo(() => timeScale(steps), [steps]);
  const shown = useMemo(() => withoutFolded(steps, folded), [steps, folded]);
  function fold(id: string): void {
    const changed = new Set(folded);
    if (!changed.delete(id)) changed.add(id);
    setFolded(changed);
  }
  return (
    <div className="flex min-h-0 flex-1">
      <div className={clsx("@container flex min-w-0 flex-1 flex-col", selectedId && "max-lg:hidden")}>
        {trace.truncated && (
          <Notice tone="hold">
            This trace is too long to draw whole. The Calls view and its export have every call.
          </Notice>
        )}
        <Totals steps={steps} selectedId={selectedId} />
        <VirtualList label="Steps" items={shown} keyOf={keyOf} rowHeight={32} activeKey={selectedId}>
          {(step) => {
            const id = keyOf(step);
            return (
              <StepRow
                step={step}
                share={share}
                selected={id === selectedId}
                folded={folded.has(id)}
                onFold={() => fold(id)}
              />
            );
          }}
        </VirtualList>
      </div>
      {selectedId && <Detail trace={trace} id={selectedId} />}
    </div>
  );
}
