import { type QueryClient, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { refresh } from "@/components/api/refresh";
import { get } from "@/components/api/request";
import type { HaltView, Overview, TreeReport } from "@/lib/contracts/brakes";
import type { Page } from "@/lib/contracts/common";

/** Time alone moves the chart, runs budgets down and ends careful mode, and sends no event. */
const DRIFT_MS = 30_000;

const CALLS_REST_MS = 2000;

const OVERVIEW_KEY = ["overview", "page"];

/** Follows calls at a slow pace, so that an open overview costs the same however busy the agents are. */
export function overviewRefresher(client: QueryClient): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  return () => {
    timer ??= setTimeout(() => {
      timer = undefined;
      if (document.hidden) void client.invalidateQueries({ queryKey: OVERVIEW_KEY, refetchType: "none" });
      else void refresh(client, { queryKey: OVERVIEW_KEY });
    }, CALLS_REST_MS);
  };
}

export const useOverview = (): UseQueryResult<Overview> =>
  useQuery({ queryKey: OVERVIEW_KEY, queryFn: () => get<Overview>("/v1/overview"), refetchInterval: DRIFT_MS });

export const useHalts = (): UseQueryResult<HaltView[]> =>
  useQuery({ queryKey: ["overview", "halts"], queryFn: async () => (await get<Page<HaltView>>("/v1/halts")).items });

export const useTreeReport = (rootTaskId: string): UseQueryResult<TreeReport> =>
  useQuery({
    queryKey: ["overview", rootTaskId],
    queryFn: () => get<TreeReport>(`/v1/tasks/${encodeURIComponent(rootTaskId)}/report`),
    refetchInterval: DRIFT_MS,
  });
