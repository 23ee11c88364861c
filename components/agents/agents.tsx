"use client";

import { Bot, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useAgents, useMay } from "@/components/api/queries";
import { PageHeader } from "@/components/shell/page-header";
import { DialogButton } from "@/components/ui/dialog-button";
import { Empty } from "@/components/ui/empty";
import { Pending } from "@/components/ui/pending";
import { Pane } from "@/components/ui/pane";
import { AgentCard } from "./agent-card";
import { AddAgent } from "./agent-dialogs";

export function Agents(): ReactNode {
  const query = useAgents();
  const agents = query.data;
  const mayEdit = useMay("policy:write");
  return (
    <>
      <PageHeader title="Agents">
        {mayEdit && agents && (
          <DialogButton look="primary" dialog={(close) => <AddAgent agents={agents} onClose={close} />}>
            <Plus size={14} />
            Add agent
          </DialogButton>
        )}
      </PageHeader>
      {!agents && <Pending query={query} />}
      {agents?.length === 0 && (
        <Empty icon={Bot} title="No agents yet">
          An admin adds an agent here, and creates the key that it starts tasks with.
        </Empty>
      )}
      {agents?.[0] && (
        <Pane label="Agents" className="grid flex-1 grid-cols-1 content-start gap-3 p-4">
          {agents.map((agent) => (
            <AgentCard key={agent.name} agent={agent} />
          ))}
        </Pane>
      )}
    </>
  );
}
