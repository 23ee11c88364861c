import { type QueryClient, queryOptions } from "@tanstack/react-query";
import { get } from "@/components/api/request";
import type { CallView } from "@/lib/contracts/calls";
import type { Page } from "@/lib/contracts/common";
import { LIMITS } from "@/lib/contracts/limits";

const SAFETY_REFETCH_MS = 60_000;

/** Oldest first, since ids sort by time. */
function merge(holds: CallView[], changes: CallView[]): CallView[] {
  const byId = new Map([...holds, ...changes].map((call) => [call.id, call]));
  return [...byId.values()].filter((call) => call.state === "held").sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** For each fetch under way, the changes pushed since it began. Its answer may be older than they are. */
const pushedDuringFetch = new Set<CallView[][]>();

async function fetchHolds(): Promise<CallView[]> {
  const pushed: CallView[][] = [];
  pushedDuringFetch.add(pushed);
  try {
    const holds: CallView[] = [];
    let cursor: string | null = null;
    do {
      const page: Page<CallView> = await get("/v1/approvals", { limit: LIMITS.pageItems, cursor });
      holds.push(...page.items);
      cursor = page.nextCursor;
    } while (cursor !== null);
    return merge(holds, pushed.flat());
  } finally {
    pushedDuringFetch.delete(pushed);
  }
}

export const holdsQuery = queryOptions({ queryKey: ["holds"], queryFn: fetchHolds, staleTime: SAFETY_REFETCH_MS });
export const watchedHoldsQuery = {
  ...holdsQuery,
  refetchInterval: SAFETY_REFETCH_MS,
  refetchIntervalInBackground: true,
};

export function applyHolds(client: QueryClient, changes: CallView[]): void {
  for (const pushed of pushedDuringFetch) pushed.push(changes);
  client.setQueryData(holdsQuery.queryKey, (holds) => holds && merge(holds, changes));
}
