"use client";

import { Bell, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { useMay, usePaged } from "@/components/api/queries";
import { PageHeader } from "@/components/shell/page-header";
import { Empty } from "@/components/ui/empty";
import { Pending } from "@/components/ui/pending";
import { useUrlParam } from "@/components/ui/url";
import { UrlFilter } from "@/components/ui/url-filter";
import { byId, VirtualList } from "@/components/ui/virtual-list";
import { ALERT_LEVELS, type AlertView } from "@/lib/contracts/alerts";
import { AlertRow } from "./alert-list";
import { Channels } from "./channels";

function AllAlerts(): ReactNode {
  const level = useUrlParam("level");
  const alerts = usePaged<AlertView>(["alerts"], "/v1/alerts", { level });
  if (!alerts.items) return <Pending query={alerts} />;
  if (alerts.items.length === 0) {
    return level ? (
      <Empty icon={SearchX} title="No alert matches">
        Choose another level.
      </Empty>
    ) : (
      <Empty icon={Bell} title="No alerts yet">
        An opened breaker, a veto or a refused write shows here as it happens.
      </Empty>
    );
  }
  return (
    <VirtualList label="Alerts" items={alerts.items} keyOf={byId} rowHeight={59} loadMore={alerts.loadMore}>
      {(alert) => <AlertRow alert={alert} />}
    </VirtualList>
  );
}

export function Alerts(): ReactNode {
  const mayManage = useMay("alerts:manage");
  return (
    <>
      <PageHeader title="Alerts">
        <UrlFilter name="level" label="Level" values={ALERT_LEVELS} />
      </PageHeader>
      <div className="flex min-h-0 flex-1 max-lg:flex-col">
        <div className="flex min-h-0 min-w-0 flex-1 flex-col">
          <AllAlerts />
        </div>
        {mayManage && <Channels />}
      </div>
    </>
  );
}
