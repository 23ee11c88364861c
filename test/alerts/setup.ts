import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect } from "vitest";
import type { ChannelView } from "@/lib/contracts/alerts";
import { type Incident, raise } from "@/lib/server/alerts/raise";
import { useServer } from "../support/server";

const POLICY = "tools: { fetch: { tier: low } }\nagents: { clerk: { tools: [fetch] } }";
export const SOON = { timeout: 20_000, interval: 20 };

/** A server whose channels are removed after each test, and whose clock the stand-ins can follow. */
export function useAlerts(policy = POLICY) {
  const server = useServer(policy);
  const channels = async (): Promise<ChannelView[]> => (await server.admin.get("/v1/alert-channels")).items;
  afterEach(async () => {
    for (const { id } of await channels()) await server.admin.delete(`/v1/alert-channels/${id}`);
  });
  let offsetMs = 0;
  const underWay = () =>
    server.sql(`SELECT FROM "AlertChannel" c
      WHERE lease IS NOT NULL OR EXISTS (SELECT FROM "Alert" WHERE level = 'CRITICAL' AND id > c.cursor)`);

  /** Moves the clock, and gives the outbox a moment to see it. */
  const jump = async (ms: number) => {
    offsetMs += ms;
    await server.advance(ms);
    server.running.services.bus.publish(["changed", "alerts"]);
    await sleep(50);
  };
  /** As `jump`, but after what is under way: a send would seem to have outlasted its lease. */
  const pass = async (ms: number) => {
    await expect.poll(underWay, SOON).toEqual([]);
    await jump(ms);
  };

  return {
    server,
    channels,
    jump,
    pass,
    nowMs: () => Date.now() + offsetMs,
    add: (target: object, more = {}): Promise<ChannelView> =>
      server.admin.post("/v1/alert-channels", { name: "On call", target, digest: null, ...more }),
    test: ({ id }: ChannelView) => server.admin.post(`/v1/alert-channels/${id}/test`),
    raise: (...incidents: Partial<Incident>[]) =>
      server.running.services.ledger.run((turn) => {
        for (const incident of incidents)
          raise(turn, { level: "CRITICAL", kind: "veto", subject: incident.message ?? "", message: "", ...incident });
      }),
    /** Lets time pass in steps until no channel has anything pending. */
    drain: (stepMs: number) =>
      expect
        .poll(async () => (await pass(stepMs), (await channels()).filter(({ pending }) => pending > 0)), {
          ...SOON,
          timeout: 50_000,
        })
        .toEqual([]),
  };
}
