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
