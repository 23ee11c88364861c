import clsx from "clsx";
import type { ReactNode } from "react";

export const TONES = {
  allow: "bg-allow-soft text-allow",
  hold: "bg-hold-soft text-hold",
  deny: "bg-deny-soft text-deny",
  info: "bg-info-soft text-info",
  neutral: "bg-hover text-muted",
};
export type Tone = keyof typeof TONES;

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span
      className={clsx(
        "inline-flex h-5 shrink-0 items-center gap-1 rounded px-1.5 text-xs font-medium whitespace-nowrap",
        TONES[tone],
      )}
    >
      {children}
    </span>
  );
}
