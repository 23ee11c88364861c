import type { ReactNode } from "react";
import { CodeBlock } from "@/components/ui/code-block";

export function Snippet(): ReactNode {
  const code = `import { createGuard } from "haltline-guard";

const guard = createGuard({ url: "${location.origin}" }); // reads HALTLINE_KEY
const task = await guard.startTask({ goal: "Refund order A-1001" });
const refund = task.wrap("refund", async (args) => payments.refund(args));
await refund({ order: "A-1001", amount: 20 });`;
  return <CodeBlock label="the code" code={code} />;
}
