import { CloudOff, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError } from "@/components/api/request";
import { Button } from "./button";
import { Empty } from "./empty";

/** Stands in for data that is not there: still loading, or failed. */
export function Pending({
  query: { error, refetch },
}: {
  query: { error: Error | null; refetch: () => unknown };
}): ReactNode {
  const status = error instanceof ApiError ? error.status : undefined;
  if (!error || status === 401)
    return (
      <p role="status" className="m-auto p-8 text-muted">
        Loading…
      </p>
    );
  if (status === 400 || status === 404) {
    return (
      <Empty icon={SearchX} title="Not found">
        {error.message} Check the address.
      </Empty>
    );
  }
  return (
    <Empty
      icon={CloudOff}
      title="This could not be loaded"
      action={<Button onClick={() => void refetch()}>Try again</Button>}
    >
      {error.message}
    </Empty>
  );
}
