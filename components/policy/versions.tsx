"use client";

import { History } from "lucide-react";
import type { ReactNode } from "react";
import { usePaged } from "@/components/api/queries";
import { PageHeader } from "@/components/shell/page-header";
import { Inline } from "@/components/text/literal";
import { Badge } from "@/components/ui/badge";
import { Empty } from "@/components/ui/empty";
import { Pending } from "@/components/ui/pending";
import { Ago } from "@/components/ui/time";
import { setUrlParams, useUrlParam } from "@/components/ui/url";
import { ROW, VirtualList } from "@/components/ui/virtual-list";
import type { PolicyVersionView } from "@/lib/contracts/policy-api";
import { VersionDetail } from "./version-detail";

const byVersion = ({ version }: PolicyVersionView): string => String(version);

export function Versions(): ReactNode {
  const versions = usePaged<PolicyVersionView>(["policy"], "/v1/policy/versions");
  const newest = versions.items?.[0];
  const selected = Number(useUrlParam("version")) || newest?.version;
  return (
    <>
      <PageHeader title="Versions" parent={{ href: "/policy", title: "Policy" }} />
      {!versions.items && <Pending query={versions} />}
      {versions.items?.length === 0 && (
        <Empty icon={History} title="No versions yet">
          Each change to the policy is kept here, with its author, and can be rolled back.
        </Empty>
      )}
      {versions.items && newest && selected && (
        <div className="flex min-h-0 flex-1 max-lg:flex-col">
          <div className="flex shrink-0 flex-col max-lg:max-h-48 max-lg:border-b lg:w-80 lg:border-r">
            <VirtualList
              label="Versions"
              items={versions.items}
              keyOf={byVersion}
              rowHeight={73}
              activeKey={String(selected)}
              loadMore={versions.loadMore}
            >
              {({ version, summary, author, createdAt }) => (
                <button
                  type="button"
                  aria-current={version === selected}
                  onClick={() => setUrlParams({ version: String(version) })}
                  className={`${ROW} grid grid-cols-1 py-2`}
                >
                  <span className="flex items-center justify-between font-medium">
                    Version {version} {version === newest.version && <Badge tone="info">in force</Badge>}
                  </span>
                  <span className="truncate">
                    <Inline text={summary} />
                  </span>
                  <span className="truncate text-xs text-muted">
                    <Inline text={author} /> · <Ago time={createdAt} />
                  </span>
                </button>
              )}
            </VirtualList>
          </div>
          <VersionDetail key={selected} version={selected} />
        </div>
      )}
    </>
  );
}
