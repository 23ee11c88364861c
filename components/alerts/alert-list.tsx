import Link from "next/link";
import type { ReactNode } from "react";
import { usePaged } from "@/components/api/queries";
import { traceOf } from "@/components/calls/links";
import { Inline, Literal } from "@/components/text/literal";
import { Badge, type Tone } from "@/components/ui/badge";
import { Pending } from "@/components/ui/pending";
import { Ago } from "@/components/ui/time";
import type { AlertLevel, AlertView } from "@/lib/contracts/alerts";

const TONE_OF: Record<AlertLevel, Tone> = { INFO: "neutral", WARN: "hold", CRITICAL: "deny" };

export function AlertRow({ alert }: { alert: AlertView }): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-0.5 border-b px-4 py-2">
      <div className="flex flex-wrap items-center gap-x-2">
        <Badge tone={TONE_OF[alert.level]}>{alert.level}</Badge>
        <span className="font-medium first-letter:uppercase">{alert.kind.replaceAll("_", " ")}</span>
        <span className="mr-auto min-w-0 text-muted">{alert.agent && <Inline text={alert.agent} />}</span>
        {alert.rootTaskId && (
          <Link href={traceOf(alert.rootTaskId)} prefetch={false} className="text-xs underline">
            Trace
          </Link>
        )}
        <span className="text-xs">
          <Ago time={alert.createdAt} />
        </span>
      </div>
      <Literal text={alert.message} />
    </div>
  );
}

/** The latest alerts, live. */
export function AlertList({ limit }: { limit: number }): ReactNode {
  const alerts = usePaged<AlertView>(["alerts"], "/v1/alerts", { limit });
  if (!alerts.items) return <Pending query={alerts} />;
  if (alerts.items.length === 0) return <p className="px-4 py-3 text-muted">No alerts yet.</p>;
  return (
    <ul aria-label="Alerts" className="[&>:last-child>*]:border-b-0">
      {alerts.items.map((alert) => (
        <li key={alert.id}>
          <AlertRow alert={alert} />
        </li>
      ))}
    </ul>
  );
}
