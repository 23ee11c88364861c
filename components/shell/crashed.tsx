import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Empty } from "@/components/ui/empty";

export function Crashed({ error }: { error: Error }): ReactNode {
  return (
    <main className="flex min-h-dvh">
      <Empty
        icon={TriangleAlert}
        title="The console could not show this page"
        action={<Button onClick={() => location.reload()}>Reload</Button>}
      >
        Held calls are safe on the server. The error was: {error.message}
      </Empty>
    </main>
  );
}
