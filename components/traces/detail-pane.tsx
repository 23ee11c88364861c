import { X } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Pane } from "@/components/ui/pane";
import { Pending } from "@/components/ui/pending";
import { setUrlParams } from "@/components/ui/url";

export function CloseButton({ label = "Close" }: { label?: string }): ReactNode {
  return (
    <Button look="quiet" aria-label={label} onClick={() => setUrlParams({ call: null })}>
      <X size={14} />
    </Button>
  );
}

interface Props extends ComponentProps<typeof Pending> {
  label: string;
  /** Nothing while `query` has not answered. */
  children: ReactNode;
}

export function DetailPane({ label, query, children }: Props): ReactNode {
  return (
    <Pane label={label} className="flex-1 lg:max-w-2xl lg:border-l">
      {children ? (
        <div className="grid grid-cols-1 gap-5 px-4 py-3">{children}</div>
      ) : (
        <div className="flex items-start p-3">
          <Pending query={query} />
          <CloseButton />
        </div>
      )}
    </Pane>
  );
}
