import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { fetchCall } from "@/components/api/queries";
import { Download } from "@/components/calls/arguments";
import { JsonView } from "@/components/text/json-view";
import { Button } from "@/components/ui/button";
import { size } from "@/components/ui/format";
import { ErrorNotice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import type { CallView } from "@/lib/contracts/calls";

export function Result({ call }: { call: CallView }): ReactNode {
  const [asked, setAsked] = useState(false);
  // A result never changes, so it is fetched once.
  const whole = useQuery({
    queryKey: ["result", call.id],
    queryFn: () => fetchCall(call.id),
    enabled: asked,
    staleTime: "static",
    gcTime: 0,
  });
  if (call.state !== "succeeded" && call.state !== "failed") return null;
  const { result, error, status, usage, effects, omittedBytes } = whole.data ?? call;
  const title = call.state === "failed" && result === undefined ? "Error" : "Result";
  const value = error ?? result ?? null;
  return (
    <>
      <Section
        title={status ? `${title} (status ${status})` : title}
        aside={!omittedBytes && <Download name={`result-${call.id}`} value={value} />}
      >
        {omittedBytes ? (
          <Button
            className="justify-self-start"
            disabled={whole.isFetching}
            onClick={() => (asked ? void whole.refetch() : setAsked(true))}
          >
            {`Load the ${title.toLowerCase()} (${size(omittedBytes)})`}
          </Button>
        ) : (
          <JsonView value={value} />
        )}
        <ErrorNotice error={whole.error} />
      </Section>
      {effects?.[0] !== undefined && (
        <Section title="Side effects">
          <JsonView value={effects} />
        </Section>
      )}
      {usage && (
        <Section title="Usage">
          <JsonView value={usage} />
        </Section>
      )}
    </>
  );
}
