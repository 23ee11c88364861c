import type { ReactNode } from "react";

export function Logo(): ReactNode {
  return (
    <p className="flex items-center gap-2 text-[15px] font-semibold tracking-tight">
      <svg viewBox="0 0 24 24" className="size-5.5" aria-hidden>
        <rect width="24" height="24" rx="6" className="fill-ink" />
        <path d="M5.5 12h7.5M17 6.5v11" strokeWidth="2.6" strokeLinecap="round" className="stroke-page" />
      </svg>
      Haltline
    </p>
  );
}
