import type { ReactNode } from "react";

export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div role="group" aria-label={title} className="grid min-w-0 grid-cols-1 content-start gap-1.5">
      <div className="flex items-baseline justify-between gap-2 text-xs text-muted">
        <h3 className="font-medium">{title}</h3>
        {aside}
      </div>
      {children}
    </div>
  );
}

/** A part of the page that scrolls by itself, and so must take the keyboard's focus. */
export function Pane({
  label,
  className = "",
  children,
}: {
  label: string;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <section aria-label={label} tabIndex={0} className={`relative min-h-0 min-w-0 overflow-auto ${className}`}>
      {children}
    </section>
  );
}
