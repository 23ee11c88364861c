import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { AlertEvent, ChannelTest, Digest } from "@/lib/contracts/alerts";
import type { Alert, AlertChannel, AlertDelivery } from "../database/generated/client";
import { notFound } from "../http/problem";
import { timeOfId } from "../ledger/ids";
import type { Services } from "../services";
import { retryAtOnce, targetOf } from "./channels";
import { FOLD_MS } from "./fold";
import { alertView } from "./list";
import { later, type Locked, withChannel } from "./lock";
import { type Failure, fitting, send, SEND_TIMEOUT_MS, senderOf } from "./senders";
import type { Item } from "./senders/sender";
import { noticeOf } from "./wording";

/** After this a send is taken to have died with its node. */
const LEASE_MS = SEND_TIMEOUT_MS + 10_000;
/** The channel's is short, so that a message which the service will never take hardly delays new ones. */
const LONGEST_BACK_OFF_S = { channel: 15, delivery: 300 };

interface Parcel {
  channel: AlertChannel;
  lease: string;
  items: Item[];
}

const timeOf = (id: string): string => new Date(timeOfId(id)).toISOString();

function eventOf(row: AlertDelivery, alerts: Alert[]): AlertEvent {
  if (row.type === "digest")
    return { type: "alert.digest", timestamp: row.dueAt.toISOString(), data: row.digest as unknown as Digest };
  const latest = alertView(alerts.find(({ id }) => id === row.latestId) as Alert);
  const timestamp = latest.createdAt;
  if (row.type === "raised") return { type: "alert.raised", timestamp, data: latest };
  return { type: "alert.repeated", timestamp, data: { count: row.count, since: timeOf(row.firstId), latest } };
}

async function leaseFor({ prisma, channel, now }: Locked, items: Item[]): Promise<Parcel> {
  const lease = randomUUID();
  await prisma.alertChannel.updateMany({ where: { id: channel.id }, data: { lease, freeAt: later(now, LEASE_MS) } });
  return { channel, lease, items };
}

async function takeDue(locked: Locked, publicUrl: string | undefined): Promise<Parcel | undefined> {
  const { prisma, channel, now } = locked;
  if (channel.freeAt > now || channel.retryAt > now) return undefined;
  const due = await prisma.alertDelivery.findMany({
    where: { channelId: channel.id, sent: false, tryAt: { lte: now } },
    orderBy: [{ tryAt: "asc" }, { firstId: "asc" }],
    // While it keeps failing they go one by one, in case one of them is the cause.
    take: channel.failures > 1 ? 1 : senderOf(channel.kind).maxItems,
  });
  if (due.length === 0) return undefined;
  const alerts = await prisma.alert.findMany({ where: { id: { in: due.map(({ latestId }) => latestId) } } });
  const all = due.map((row) => {
    const event = eventOf(row, alerts);
    return { id: row.id, event, notice: noticeOf(event, publicUrl) };
  });
  const items = fitting(channel.kind, all);
  await prisma.$executeRaw`
    UPDATE "AlertDelivery" SET attempts = attempts + 1,
      "tryAt" = ${now}::timestamptz + least(2 ^ least(attempts, 10), ${LONGEST_BACK_OFF_S.delivery}::int) * interval '1 second'
    WHERE id = ANY (${items.map(({ id }) => id)}::uuid[])`;
  return leaseFor(locked, items);
}

async function settle({ prisma, channel, now }: Locked, { lease, items }: Parcel, failure?: Failure): Promise<void> {
  const channelId = channel.id;
  if (!failure) {
    await prisma.alertDelivery.updateMany({ where: { id: { in: items.map(({ id }) => id) } }, data: { sent: true } });
    const stale = { lt: later(now, -FOLD_MS) };
    await prisma.alertDelivery.deleteMany({ where: { channelId, sent: true, tryAt: stale, dueAt: stale } });
  }
  if (channel.lease !== lease) return;
  if (!failure && channel.failures > 0) await retryAtOnce(prisma, channelId, now);
  const freeAt = later(now, Math.max(senderOf(channel.kind).pauseMs, failure?.waitMs ?? 0));
  const health = failure
    ? {
        failures: channel.failures + 1,
        retryAt: later(now, Math.min(2 ** channel.failures, LONGEST_BACK_OFF_S.channel) * 1000),
        lastError: failure.message,
        lastErrorAt: now,
      }
    : { failures: 0, retryAt: now, lastSentAt: now };
  await prisma.alertChannel.updateMany({ where: { id: channelId }, data: { lease: null, freeAt, ...health } });
}

/** No connection to the database is held while the service is waited for. */
async function deliver({ prisma, keys, bus, closing }: Services, parcel: Parcel): Promise<Failure | undefined> {
  const failure = await send(targetOf(keys, parcel.channel), parcel.items, closing);
  await withChannel(prisma, parcel.channel.id, (locked) => settle(locked, parcel, failure));
  bus.publish(["changed", "alerts"]);
  return failure;
}

/** Sends one message, if one is due and it is the channel's turn. */
export async function sendDue(services: Services, id: string): Promise<void> {
  const parcel = await withChannel(services.prisma, id, (locked) => takeDue(locked, services.settings.publicUrl));
  if (parcel) await deliver(services, parcel);
}

/** A test waits its turn like any message, but is tried once and skips the back-off. */
export async function sendTest(services: Services, id: string): Promise<ChannelTest> {
  const giveUpAt = performance.now() + LEASE_MS;
  while (performance.now() < giveUpAt && !services.closing.aborted) {
    const turn = await withChannel(services.prisma, id, async (locked): Promise<Parcel | number> => {
      const { channel, now } = locked;
      if (channel.freeAt > now) return channel.lease ? 250 : channel.freeAt.getTime() - now.getTime();
      const event = { type: "alert.test", timestamp: now.toISOString(), data: { channel: channel.name } } as const;
      return leaseFor(locked, [{ id: randomUUID(), event, notice: noticeOf(event, services.settings.publicUrl) }]);
    });
    if (turn === undefined) throw notFound("channel");
    if (typeof turn !== "number") {
      const failure = await deliver(services, turn);
      return failure ? { delivered: false, error: failure.message } : { delivered: true };
    }
    if (turn > 5000)
      return { delivered: false, error: `The service asked to be left alone for ${Math.ceil(turn / 1000)} s more.` };
    await sleep(turn);
  }
  return { delivered: false, error: "The channel is busy with other messages. Try again." };
}
