import type { ReactNode } from "react";
import { Inline } from "@/components/text/literal";
import { Badge } from "@/components/ui/badge";
import { count } from "@/components/ui/format";
import { Section } from "@/components/ui/section";
import { Ago } from "@/components/ui/time";
import type { AuditState, ReaderState } from "@/lib/contracts/audit";

function Fact({ title, hint, children }: { title: string; hint: ReactNode; children: ReactNode }): ReactNode {
  return (
    <Section title={title}>
      <div className="flex flex-wrap items-center gap-1.5">{children}</div>
      <p className="text-xs text-muted">{hint}</p>
    </Section>
  );
}

function Protection({ protection, embedded }: AuditState): ReactNode {
  const lifts = embedded
    ? "Whoever can write to the data folder could get past that."
    : "The server's own role could lift that: see haltline migrate --grant.";
  const hint = {
    locked: "The database refuses to change entries, and the server's role cannot lift that.",
    guarded: `The database refuses to change entries. ${lifts}`,
    off: "Someone has lifted the triggers that refuse changes. Verify the log.",
  }[protection];
  return (
    <Fact title="Protection" hint={hint}>
      <Badge tone={protection === "off" ? "deny" : "allow"}>
        {{ locked: "Locked", guarded: "Append-only", off: "Off" }[protection]}
      </Badge>
    </Fact>
  );
}

function Stream({ name, state }: { name: string; state: ReaderState | null }): ReactNode {
  return (
    state && (
      <Badge
        tone={state.fault ? "deny" : "allow"}
      >{`${name} ${state.fault ? "stopped at" : "up to"} ${state.upTo.toLocaleString("en")}`}</Badge>
    )
  );
}

export function State({ state }: { state: AuditState }): ReactNode {
  const { entries, lastCheck, file, webhook, retentionDays, publicKey } = state;
  const faults = [file?.fault, webhook?.fault].filter(Boolean).join(" ");
  const streamed =
    file || webhook
      ? "Each piece ends with a signed checkpoint."
      : "Keep exports, or stream the log to a file or a webhook.";
  return (
    <>
      <h2 className="sr-only">State of the log</h2>
      <div className="grid grid-cols-2 gap-4 lg:grid-cols-4">
        <Fact
          title="Last verified"
          hint={<Inline text={lastCheck?.fault ?? `The log has ${count(entries, "entry", "entries")}.`} />}
        >
          <Badge tone={!lastCheck ? "neutral" : lastCheck.fault ? "deny" : "allow"}>
            {!lastCheck ? "Never" : lastCheck.fault ? "Altered" : `Intact to ${lastCheck.upTo.toLocaleString("en")}`}
          </Badge>
          {lastCheck?.at && <Ago time={lastCheck.at} />}
        </Fact>
        <Protection {...state} />
        <Fact title="Copies elsewhere" hint={<Inline text={faults || streamed} />}>
          <Stream name="File" state={file} />
          <Stream name="Webhook" state={webhook} />
          {!file && !webhook && <Badge>None</Badge>}
        </Fact>
        <Fact
          title="Retention"
          hint={retentionDays ? "Then a finished task's text is erased. Its entries stay." : "Nothing is deleted."}
        >
          <Badge>{retentionDays ? count(retentionDays, "day") : "For ever"}</Badge>
        </Fact>
      </div>
      <p className="text-xs text-muted">
        Public key, to keep elsewhere: <code className="wrap-anywhere text-ink select-all">{publicKey}</code>
      </p>
    </>
  );
}
