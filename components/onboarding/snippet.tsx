import type { ReactNode } from "react";
import { CodeBlock } from "@/components/ui/code-block";

export function Snippet(): ReactNode {
  const code = `import { createGuard } from "haltline-guard";
const guard = createGuard({ url: "${location.origin}" });
const task = await guard.startTask({ goal: "Refund order A-7731" });
const refund = task.wrap("refund", async (args) => console.log("Refunded", args));
await refund({ order: "A-7731", amount: 48.5 });`;
  return <CodeBlock label="the code" code={code} />;
}
