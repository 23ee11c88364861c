import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId } from "react";
import { request } from "@/components/api/request";
import { VerdictBadge } from "@/components/calls/badges";
import { Findings, ReasonLine } from "@/components/calls/findings";
import { Literal } from "@/components/text/literal";
import { Badge, type Tone } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CodeField, Field, type Fields, onFields } from "@/components/ui/form";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { Options } from "@/components/ui/options";
import { Section } from "@/components/ui/section";
import type { CheckStep, PolicyView, Trial } from "@/lib/contracts/policy-api";

const JSON_FIELDS = { args: "Arguments", attributes: "Attributes", earlier: "Earlier calls" };
const OUTCOMES: Record<CheckStep["outcome"], Tone> = { pass: "allow", hold: "hold", deny: "deny", skipped: "neutral" };

/** The JSON goes as it was typed. Parsed and written again, a long number would be rounded before the server saw it. */
function bodyOf(field: Fields, source: string | undefined): string {
  const typed = Object.entries(JSON_FIELDS).flatMap(([name, label]) => {
    const text = field(name).trim() || (name === "args" ? "{}" : "");
    if (!text) return [];
    try {
      JSON.parse(text);
    } catch (error) {
      throw new Error(`${label}: this is not JSON. ${(error as Error).message}`, { cause: error });
    }
    return [`"${name}":${text}`];
  });
  const plain = {
    source,
    agent: field("agent").trim(),
    tool: field("tool").trim(),
    goal: field("goal") || undefined,
    user: field("user").trim() || undefined,
  };
  return `{${typed.join(",")},${JSON.stringify(plain).slice(1)}`;
}

function Explanation({ trial }: { trial: Trial }): ReactNode {
  return (
    <>
      <Section title="Verdict">
        <p role="status">
          <VerdictBadge verdict={trial.verdict} />
        </p>
        {trial.findings.length > 0 ? <Findings findings={trial.findings} /> : <ReasonLine reason={trial.reason} />}
      </Section>
      <Section title="Checks, in order">
        <ol className="divide-y rounded-md border">
          {trial.steps.map(({ check, outcome, detail }, index) => (
            <li key={index} className="grid grid-cols-[4rem_minmax(0,1fr)] justify-items-start gap-2 px-2.5 py-1.5">
              <Badge tone={OUTCOMES[outcome]}>{outcome}</Badge>
              <p>
                <b className="font-medium capitalize">{check}:</b>{" "}
                <span className="text-muted">
                  <Literal text={detail} />
                </span>
              </p>
            </li>
          ))}
        </ol>
      </Section>
      <Section title="The agent is told">
        <p>
          <Literal text={trial.agentMessage} />
        </p>
      </Section>
    </>
  );
}

export function TryCall({ policy, draftSource }: { policy: PolicyView; draftSource: string | undefined }): ReactNode {
  const id = useId();
  const judgedBy = draftSource ?? policy.version;
  const trial = useMutation({
    mutationFn: async (field: Fields) => {
      const init = {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: bodyOf(field, draftSource),
      };
      return { judgedBy, answer: await request<Trial>("/v1/policy/try", init) };
    },
  });
  return (
    <div className="grid grid-cols-1 gap-4">
      <form className="grid grid-cols-1 gap-3" onSubmit={onFields(trial.mutate)}>
        <div className="grid grid-cols-2 gap-3">
          <Field label="Agent" name="agent" list={`${id}-agents`} required />
          <Field label="Tool" name="tool" list={`${id}-tools`} required />
        </div>
        <datalist id={`${id}-agents`}>
          <Options values={Object.keys(policy.document.agents ?? {})} />
        </datalist>
        <datalist id={`${id}-tools`}>
          <Options values={Object.keys(policy.document.tools ?? {})} />
        </datalist>
        <CodeField label={JSON_FIELDS.args} name="args" rows={3} placeholder='{ "amount": 20 }' />
        <details>
          <summary className="text-muted">Goal, user and earlier calls</summary>
          <div className="mt-3 grid grid-cols-1 gap-3">
            <Field label="Goal" name="goal" />
            <Field label="User" name="user" />
            <CodeField label={JSON_FIELDS.attributes} name="attributes" rows={2} placeholder='{ "plan": "pro" }' />
            <CodeField
              label={JSON_FIELDS.earlier}
              name="earlier"
              rows={3}
              placeholder='[{ "tool": "read_ticket", "args": {}, "result": "…" }]'
            />
          </div>
        </details>
        <div className="flex items-center gap-3">
          <Button type="submit" disabled={trial.isPending}>
            Try it
          </Button>
          <p className="text-xs text-muted">
            Under {draftSource === undefined ? "the policy in force" : "your draft"}. Nothing runs or is recorded.
          </p>
        </div>
      </form>
      <ErrorNotice error={trial.error} />
      {trial.data && trial.data.judgedBy !== judgedBy && (
        <Notice tone="hold">The policy has changed since. Try the call again.</Notice>
      )}
      {trial.data && <Explanation trial={trial.data.answer} />}
    </div>
  );
}
