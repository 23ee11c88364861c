"use client";

import { Gauge } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { AlertList } from "@/components/alerts/alert-list";
import { PageHeader } from "@/components/shell/page-header";
import { buttonClass } from "@/components/ui/button";
import { Empty } from "@/components/ui/empty";
import { ErrorNotice } from "@/components/ui/notice";
import { Pane } from "@/components/ui/pane";
import { Pending } from "@/components/ui/pending";
import { Section } from "@/components/ui/section";
import type { Overview } from "@/lib/contracts/brakes";
import { Activity } from "./activity";
import { AgentList } from "./agent-list";
import { BreakerList } from "./breaker-list";
import { HaltButton, HaltList, HaltToolButton } from "./halts";
import { useOverview } from "./queries";
import { TaskList } from "./task-list";

const COLUMN = "grid min-w-0 grid-cols-1 content-start gap-5";
const NONE = "card px-3 py-2.5 text-muted";

function Panels({ overview: { agents, minutes, breakers, halts, tasks } }: { overview: Overview }): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-5 @4xl:grid-cols-2">
      <h2 className="sr-only">The state of all agents</h2>
      {halts.length > 0 && (
        <div className="col-span-full">
          <Section title="Halts in force">
            <HaltList halts={halts} />
          </Section>
        </div>
      )}
      <div className="col-span-full">
        <Activity minutes={minutes} />
      </div>
      <div className={COLUMN}>
        <Section title="Agents">
          {agents.length > 0 ? <AgentList agents={agents} /> : <p className={NONE}>The policy has no agents.</p>}
        </Section>
        <Section title="Open tasks with a budget">
          {tasks.length > 0 ? (
            <TaskList tasks={tasks} />
          ) : (
            <p className={NONE}>None. A task without one can be halted from its trace.</p>
          )}
        </Section>
      </div>
      <div className={COLUMN}>
        <Section title="Open breakers">
          {breakers.length > 0 ? (
            <BreakerList breakers={breakers} />
          ) : (
            <p className={NONE}>None. One opens when a service keeps failing or timing out.</p>
          )}
        </Section>
        <Section
          title="Latest alerts"
          aside={
            <Link href="/alerts" className="link">
              All alerts
            </Link>
          }
        >
          <div className="card grid grid-cols-1">
            <AlertList limit={6} />
          </div>
        </Section>
      </div>
    </div>
  );
}

export function OverviewPage(): ReactNode {
  const query = useOverview();
  const overview = query.data;
  const isBlank = overview?.agents.length === 0 && overview.halts.length === 0;
  return (
    <>
      {/* The switches do not wait for the figures, which may be slow just when they are needed. */}
      <PageHeader title="Overview">
        <HaltToolButton />
        <HaltButton scope="all" target={null} label="Halt everything" />
      </PageHeader>
      {!overview && <Pending query={query} />}
      {isBlank && (
        <Empty
          icon={Gauge}
          title="No agents yet"
          action={
            <Link href="/agents" className={buttonClass()}>
              Go to Agents
            </Link>
          }
        >
          Once you add one, its state, calls and budgets appear here, with the controls that stop it.
        </Empty>
      )}
      {overview && !isBlank && (
        <Pane label="Overview" className="@container grid flex-1 grid-cols-1 content-start gap-3 p-4">
          <ErrorNotice error={query.error} />
          <Panels overview={overview} />
        </Pane>
      )}
    </>
  );
}
