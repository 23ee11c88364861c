import type { AlertLevel, AlertsQuery, AlertView } from "@/lib/contracts/alerts";
import type { Page } from "@/lib/contracts/common";
import { unpack } from "../bodies";
import type { Alert, PrismaClient } from "../database/generated/client";
import { pageOf } from "../http/route";

export const alertView = ({ id, level, kind, message, agent, rootId, createdAt }: Alert): AlertView => ({
  id,
  level: level as AlertLevel,
  kind,
  message: unpack(message),
  agent,
  rootTaskId: rootId,
  createdAt: createdAt.toISOString(),
});

export async function listAlerts(prisma: PrismaClient, query: AlertsQuery): Promise<Page<AlertView>> {
  const { level, task, cursor, limit } = query;
  const alerts = await prisma.alert.findMany({
    where: { level, rootId: task, id: { lt: cursor } },
    orderBy: { id: "desc" },
    take: limit + 1,
  });
  return pageOf(alerts.map(alertView), limit, ({ id }) => id);
}
