import Link from "next/link";
import type { ReactNode } from "react";
import { buttonClass } from "@/components/ui/button";
import { Pane } from "@/components/ui/pane";
import { DemoOutcome, RunDemo } from "./demo";
import { Snippet } from "./snippet";

function Step({ number, title, children }: { number: number; title: string; children: ReactNode }): ReactNode {
  return (
    <li className="card flex gap-3 p-4">
      <span
        aria-hidden
        className="grid size-5.5 shrink-0 place-items-center rounded-full bg-chosen text-xs font-semibold"
      >
        {number}
      </span>
      <div className="grid flex-1 grid-cols-1 gap-3">
        <h3 className="text-[14px] leading-5.5 font-semibold">{title}</h3>
        {children}
      </div>
    </li>
  );
}

export function Welcome({ demoTaskId }: { demoTaskId: string | undefined }): ReactNode {
  return (
    <Pane label="Getting started" className="flex-1">
      <div className="mx-auto max-w-3xl p-4 md:py-8">
        <h2 className="text-xl font-semibold tracking-tight">Welcome to Haltline</h2>
        <p className="mt-1 text-muted">
          Agents ask before each tool call. Risky calls wait in this inbox, and silence denies them.
        </p>
        <ol className="mt-5 grid grid-cols-1 gap-3">
          <Step number={1} title="Approve a call from the demo agent">
            {demoTaskId ? (
              <DemoOutcome taskId={demoTaskId} />
            ) : (
              <p className="text-muted">
                It works on a support ticket with pretend tools. It reads, is denied once, and then waits for you to
                approve a refund.
              </p>
            )}
            <RunDemo again={demoTaskId !== undefined} />
          </Step>
          <Step number={2} title="Connect your own agent">
            <p className="text-muted">
              Add an agent, and put its key in <code className="text-ink">HALTLINE_KEY</code>. Install the guard as{" "}
              <code className="text-ink">docs/guard.md</code> describes, and wrap a tool. A new tool is denied until you
              admit it, in one step, under{" "}
              <Link href="/tools" className="link text-ink">
                Tools
              </Link>
              .
            </p>
            <Snippet />
            <Link href="/agents" className={`${buttonClass(demoTaskId ? "primary" : "plain")} justify-self-start`}>
              Add an agent
            </Link>
          </Step>
        </ol>
      </div>
    </Pane>
  );
}
