import type { Query, QueryClient } from "@tanstack/react-query";
import { refresh } from "@/components/api/refresh";
import type { Trace } from "@/lib/contracts/traces";

/** Refetches what shows changed trees, and rests between rounds so that open consoles leave the database to decisions. */
export function treeRefresher(client: QueryClient): (rootTaskIds: string[] | null) => void {
  let changed = new Set<unknown>();
  let running = false;

  async function drain(): Promise<void> {
    running = true;
    while (changed.size > 0) {
      const roots = changed;
      changed = new Set();
      const startedMs = performance.now();
      // A trace goes by its own id, and learns from its answer which trees it holds.
      const holdsChanged = (data: unknown): boolean =>
        (data as Partial<Trace> | undefined)?.rootTaskIds?.some((id) => roots.has(id)) ?? false;
      const predicate = ({ queryKey: [kind, root], state }: Query): boolean =>
        (kind === "overview" && root !== "halts" && (roots.has(null) || roots.has(root))) ||
        kind === "wanted" ||
        (kind === "tree" && (root === null || roots.has(null) || roots.has(root) || holdsChanged(state.data)));
      // A hidden tab only marks its data stale, and fetches when it is shown.
      if (document.hidden) await client.invalidateQueries({ predicate, refetchType: "none" });
      else await refresh(client, { predicate });
      const restMs = Math.min(5000, Math.max(250, 4 * (performance.now() - startedMs)));
      await new Promise((resolve) => setTimeout(resolve, restMs));
    }
    running = false;
  }

  return (rootTaskIds) => {
    for (const id of rootTaskIds ?? [null]) changed.add(id);
    if (!running) void drain();
  };
}
