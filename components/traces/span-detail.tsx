import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTask } from "@/components/api/queries";
import { get } from "@/components/api/request";
import { Diff } from "@/components/policy/diff";
import { JsonView } from "@/components/text/json-view";
import { Inline } from "@/components/text/literal";
import { Badge } from "@/components/ui/badge";
import { fullTime } from "@/components/ui/format";
import { ErrorNotice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import type { Json } from "@/lib/contracts/common";
import type { SpanDetail as Detail, TraceSpan } from "@/lib/contracts/traces";
import { CloseButton, DetailPane } from "./detail-pane";
import { FlagNotices } from "./flags";
import { Uses } from "./lineage";
import { lengthOfTime, spentWords } from "./spent";

/** The parts that are shown, in their order. The row's heading says the rest. */
const TITLES = {
  error: "Error",
  goal: "Goal",
  text: "Words",
  body: "Message",
  value: "Value",
  by: "Changed by",
  input: "Input",
  output: "Output",
  usage: "Usage",
  callIds: "Calls asked for",
  acknowledgedAt: "Acknowledged",
  ...{
    attributes: "Attributes",
    events: "Events",
    links: "Links",
    resource: "Resource",
    scope: "Instrumentation",
    ids: "Ids",
  },
};

const useParts = (traceId: string, spanId: string): UseQueryResult<Detail> =>
  useQuery({
    queryKey: ["span", traceId, spanId],
    queryFn: () => get<Detail>(`/v1/traces/${traceId}/spans/${spanId}`),
    gcTime: 0,
  });

const asLines = (value: Json | undefined): string => (value === undefined ? "" : `${JSON.stringify(value, null, 2)}\n`);

function Parts({ parts }: { parts: Record<string, Json | undefined> }): ReactNode {
  return Object.entries(TITLES).map(([name, title]) => {
    const part = parts[name];
    if (part === undefined || (part !== null && typeof part === "object" && Object.keys(part).length === 0))
      return null;
    return (
      <Section key={name} title={title}>
        <JsonView value={part} />
      </Section>
    );
  });
}

function Heading({ span, name = span.name }: { span: TraceSpan; name?: string }): ReactNode {
  const { kind, operation, agent, model, startMs, endMs, inputTokens, outputTokens } = span;
  const facts = [
    agent,
    kind === "span" && model,
    fullTime(new Date(startMs).toISOString()),
    endMs !== null && endMs > startMs && lengthOfTime(endMs - startMs),
    spentWords(span),
    inputTokens !== undefined && `${inputTokens} in, ${outputTokens ?? 0} out`,
  ];
  return (
    <div className="grid grid-cols-1 gap-0.5">
      <div className="flex items-center gap-2">
        <h2 className="min-w-0 font-mono text-base font-semibold">
          <Inline text={name} />
        </h2>
        <Badge>{operation ?? kind}</Badge>
        <span className="ml-auto">
          <CloseButton />
        </span>
      </div>
      <p className="text-muted">
        <Inline text={facts.filter(Boolean).join(" · ")} />
      </p>
    </div>
  );
}

/** What the model said in the turn that asked for a call. */
export function ModelOutput({ traceId, turnId }: { traceId: string; turnId: string }): ReactNode {
  const { data, error } = useParts(traceId, turnId);
  if (data?.parts.output === undefined) return <ErrorNotice error={error} />;
  return (
    <Section title="What the model said">
      <JsonView value={data.parts.output} />
    </Section>
  );
}

export function TaskStep({ span }: { span: TraceSpan }): ReactNode {
  const query = useTask(span.spanId);
  const task = query.data;
  return (
    <DetailPane label="Selected step" query={query}>
      {task && (
        <>
          <Heading span={span} />
          <Parts
            parts={{
              goal: task.goal ?? undefined,
              attributes: task.attributes,
              ids: {
                task: task.id,
                trace: task.traceId,
                user: task.user,
                conversation: task.conversation,
                tools: task.tools,
              },
            }}
          />
        </>
      )}
    </DetailPane>
  );
}

export function SpanDetail({ traceId, span }: { traceId: string; span: TraceSpan }): ReactNode {
  const query = useParts(traceId, span.spanId);
  const parts = query.data?.parts;
  const name = parts?.name ?? parts?.source;
  return (
    <DetailPane label="Selected step" query={query}>
      {parts && (
        <>
          <Heading span={span} name={typeof name === "string" ? name : undefined} />
          <FlagNotices flags={span.flags} />
          {span.kind === "read" && span.parentSpanId && <Uses id={span.spanId} rootTaskId={span.parentSpanId} />}
          {span.kind === "context" && (
            <Section title={`Version ${Number(parts.version)}`}>
              <Diff before={asLines(parts.before)} after={asLines(parts.after)} />
            </Section>
          )}
          <Parts parts={parts} />
        </>
      )}
    </DetailPane>
  );
}
