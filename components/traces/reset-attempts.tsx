import { useMutation } from "@tanstack/react-query";
import { RotateCcw } from "lucide-react";
import type { ReactNode } from "react";
import { useMay } from "@/components/api/queries";
import { send } from "@/components/api/request";
import { Button } from "@/components/ui/button";
import { ErrorNotice } from "@/components/ui/notice";

/** Without `tool`, it resets the count of every tool. */
export function ResetAttempts({ taskId, tool }: { taskId: string; tool?: string }): ReactNode {
  const reset = useMutation({ mutationFn: () => send("POST", `/v1/tasks/${taskId}/attempts/reset`, { tool }) });
  if (!useMay("attempts:reset")) return null;
  return (
    <div className="flex flex-wrap items-center gap-2">
      <Button disabled={reset.isPending} onClick={() => reset.mutate()}>
        <RotateCcw size={13} />
        {tool ? "Reset this tool's attempts" : "Reset attempts"}
      </Button>
      {reset.isSuccess && (
        <p role="status" className="text-muted">
          The agent may try again.
        </p>
      )}
      <ErrorNotice error={reset.error} />
    </div>
  );
}
