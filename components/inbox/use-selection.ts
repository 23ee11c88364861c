import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { holdsQuery } from "@/components/live/holds";
import { setUrlParams, useUrlParam } from "@/components/ui/url";
import type { CallView } from "@/lib/contracts/calls";

const SETTLE_MS = 800;
const MIRROR_MS = 200;

export interface Selection {
  /** It stays on a call that someone else closes, so that a key meant for that call finds it closed. */
  id: string | null;
  /** Just after an answer moved the selection. A second tap or click must not answer the next call. */
  settling: boolean;
  /** Starts the settling time again, so that a run of taps never gets through. */
  keepSettling: () => void;
  choose: (id: string | null) => void;
  step: (direction: 1 | -1) => void;
  /** Moves on from a call that this reviewer has closed. */
  leave: (id: string) => void;
}

/** The nearest call in one direction or, at the end of the list, in the other. Ids sort as the list does. */
function neighbour(holds: CallView[], id: string, direction: 1 | -1): string | null {
  const found =
    direction === 1
      ? (holds.find((call) => call.id > id) ?? holds.at(-1))
      : (holds.findLast((call) => call.id < id) ?? holds[0]);
  return found?.id ?? null;
}

export function useSelection(holds: CallView[]): Selection {
  const client = useQueryClient();
  // The address only seeds and mirrors the selection. It changes a moment late, and keys cannot wait for it.
  const [linkedId, setLinkedId] = useState(useUrlParam("call"));
  const [id, setId] = useState(linkedId);
  const [taps, setTaps] = useState(0);
  if (id === null && holds[0]) setId(holds[0].id);

  useEffect(() => {
    if (taps === 0) return;
    const timer = setTimeout(() => setTaps(0), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [taps]);

  // Browsers limit how often the address may change, and a held-down j would pass the limit.
  useEffect(() => {
    const timer = setTimeout(() => setUrlParams({ call: linkedId }), MIRROR_MS);
    return () => clearTimeout(timer);
  }, [linkedId]);

  const keepSettling = (): void => setTaps((before) => before + 1);
  function choose(next: string | null): void {
    setId(next);
    setTaps(0);
    setLinkedId(next);
  }

  return {
    id,
    settling: taps > 0,
    keepSettling,
    choose,
    step: (direction) => choose(neighbour(holds, id ?? "", direction)),
    leave(closedId) {
      const others = (client.getQueryData(holdsQuery.queryKey) ?? []).filter((call) => call.id !== closedId);
      setId((current) => (current === closedId ? neighbour(others, closedId, 1) : current));
      keepSettling();
      setLinkedId((current) => (current === closedId ? null : current));
    },
  };
}
