import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { send } from "@/components/api/request";
import type { Fault } from "@/lib/contracts/common";
import type { PolicyCheck } from "@/lib/contracts/policy-api";

const PAUSE_MS = 300;
const NONE: Fault[] = [];

/** The faults of a draft, checked when the typing pauses. Undefined until they are known for this very text. */
export function useFaults(source: string | undefined): { faults: Fault[] | undefined; error: Error | null } {
  const [paused, setPaused] = useState(source);
  useEffect(() => {
    const timer = setTimeout(() => setPaused(source), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [source]);
  const { data, error } = useQuery({
    queryKey: ["check", paused],
    queryFn: () => send<PolicyCheck>("POST", "/v1/policy/check", { source: paused }),
    enabled: paused !== undefined,
    gcTime: 0,
  });
  if (source === undefined) return { faults: NONE, error: null };
  return { faults: paused === source ? data?.errors : undefined, error };
}
