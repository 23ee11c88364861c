import { type ComponentProps, type ReactNode, useState } from "react";
import { Button } from "./button";

export function DialogButton({
  dialog,
  ...props
}: ComponentProps<typeof Button> & { dialog: (close: () => void) => ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button aria-haspopup="dialog" onClick={() => setOpen(true)} {...props} />
      {open && dialog(() => setOpen(false))}
    </>
  );
}
