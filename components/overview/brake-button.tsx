import type { ReactNode } from "react";
import { useMay } from "@/components/api/queries";
import { useChange } from "@/components/api/refresh";
import { DialogButton } from "@/components/ui/dialog-button";
import { FormDialog } from "@/components/ui/dialog";
import type { Fields } from "@/components/ui/form";
import type { Permission } from "@/lib/contracts/permissions";

interface Change {
  title: ReactNode;
  action: string;
  danger?: boolean;
  send: (fields: Fields) => Promise<unknown>;
  /** What the dialog says and asks. */
  children: ReactNode;
}

interface Props extends Change {
  needs: Permission;
  label: ReactNode;
  /** For a screen reader, when the label alone does not say which one. */
  name?: string;
}

function BrakeDialog({ send, ...dialog }: Change & { onClose: () => void }): ReactNode {
  return <FormDialog {...dialog} change={useChange("brakes", send)} />;
}

/** A control of the brakes: one press to see what it does, and a second to do it. Hidden from those who may not. */
export function BrakeButton({ needs, label, name, ...change }: Props): ReactNode {
  if (!useMay(needs)) return null;
  return (
    <DialogButton
      look={change.danger ? "danger" : "plain"}
      aria-label={name}
      dialog={(close) => <BrakeDialog {...change} onClose={close} />}
    >
      {label}
    </DialogButton>
  );
}
