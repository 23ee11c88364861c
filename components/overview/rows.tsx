import type { ReactNode } from "react";

export function Rows({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <ul aria-label={label} className="card divide-y">
      {children}
    </ul>
  );
}

/** One thing, with its controls beside it. */
export function Row({ actions, children }: { actions?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <li className="flex flex-wrap items-start gap-x-3 gap-y-2 px-3 py-2.5">
      <div className="grid min-w-0 flex-1 basis-48 grid-cols-1 gap-1">{children}</div>
      <div className="flex gap-2 empty:hidden">{actions}</div>
    </li>
  );
}
