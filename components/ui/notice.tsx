import clsx from "clsx";
import type { ReactNode } from "react";
import { ApiError } from "@/components/api/request";
import { Literal } from "@/components/text/literal";
import { type Tone, TONES } from "./badge";

export function Notice({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return (
    <div role={tone === "deny" ? "alert" : "status"} className={clsx("min-w-0 rounded-md px-3 py-2", TONES[tone])}>
      {children}
    </div>
  );
}

export function ErrorNotice({ error }: { error: Error | null }): ReactNode {
  if (!error) return null;
  const unsaid =
    error instanceof ApiError ? error.faults.filter(({ message }) => !error.message.includes(message)) : [];
  return (
    <Notice tone="deny">
      <Literal text={[error.message, ...unsaid.map(({ path, message }) => `${path}: ${message}`)].join("\n")} />
    </Notice>
  );
}
