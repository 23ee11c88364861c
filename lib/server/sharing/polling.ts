import type { ServerResponse } from "node:http";
import type { Page } from "@/lib/contracts/common";
import type { AgentMessage, InboxQuery } from "@/lib/contracts/sharing";
import { activeTask } from "../brakes/situation";
import type { TaskCaller } from "../http/credentials";
import type { Services } from "../services";
import { readInbox } from "./mail";

type Poll = (caller: TaskCaller, query: InboxQuery, response: ServerResponse) => Promise<Page<AgentMessage>>;

/** Reads an inbox, waiting while it is empty. Events only wake a waiter: each look is a read like any other. */
export function inboxPolling({ bus, ledger, closing }: Services): Poll {
  const waiters = new Map<string, Set<() => void>>();
  const wakeTree = (rootId: string): void => waiters.get(rootId)?.forEach((wake) => wake());
  const wakeAll = (): void => [...waiters.keys()].forEach(wakeTree);
  bus.on("mail", wakeTree).on("missed", wakeAll);
  // These end a wait early when its task is ended, halted or vetoed.
  bus.on("trees", (rootIds) => rootIds?.forEach(wakeTree));
  bus.on("changed", (topic) => topic !== "alerts" && wakeAll());
  closing.addEventListener("abort", wakeAll);

  return async (caller, query, response) => {
    const look = (): Promise<Page<AgentMessage>> => ledger.run((turn) => readInbox(turn, caller, query));
    if (query.wait === 0) return look();
    const { rootId } = await ledger.run((turn) => activeTask(turn, caller));
    let [isOver, endSleep] = [false, (): void => {}];
    const wake = (): void => endSleep();
    const giveUp = (): void => ((isOver = true), wake());
    const ofTree = waiters.get(rootId) ?? new Set();
    waiters.set(rootId, ofTree.add(wake));
    const timer = setTimeout(giveUp, query.wait * 1000);
    response.once("close", giveUp);
    try {
      for (;;) {
        // Set before looking, so that a message which comes during the look is not slept through.
        const woken = new Promise<void>((resolve) => (endSleep = resolve));
        const page = await look();
        if (page.items.length > 0 || isOver || closing.aborted) return page;
        await woken;
        if (response.destroyed) return page;
      }
    } finally {
      clearTimeout(timer);
      ofTree.delete(wake);
      if (ofTree.size === 0) waiters.delete(rootId);
    }
  };
}
