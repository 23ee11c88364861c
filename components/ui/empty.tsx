import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  /** What to do next. */
  children: ReactNode;
}

export function Empty({ icon: Icon, title, action, children }: Props): ReactNode {
  return (
    <div className="m-auto grid max-w-md justify-items-center gap-1.5 p-8 text-center">
      <span className="mb-2 grid size-10 place-items-center rounded-xl border bg-panel text-muted">
        <Icon size={18} />
      </span>
      <h2 className="text-[15px] font-semibold">{title}</h2>
      <p className="text-muted">{children}</p>
      {action && <div className="mt-3">{action}</div>}
    </div>
  );
}
