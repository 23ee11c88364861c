import type { CallsQuery } from "@/lib/contracts/browsing";
import type { CallView } from "@/lib/contracts/calls";
import type { Page } from "@/lib/contracts/common";
import { pageOfCalls } from "../calls/queries";
import type { Services } from "../services";
import { findCalls } from "./search/find";

export async function listCalls({ pool, prisma }: Services, query: CallsQuery): Promise<Page<CallView>> {
  const found = await findCalls(pool, query);
  const { items, nextCursor } = await pageOfCalls(
    prisma,
    { id: { in: found.items } },
    { limit: query.limit, order: query.order },
  );
  return { items, nextCursor: nextCursor ?? found.nextCursor };
}
