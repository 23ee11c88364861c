import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useSyncExternalStore } from "react";
import { Logo } from "@/components/shell/logo";
import { Button } from "@/components/ui/button";
import { Field, type Fields, onFields } from "@/components/ui/form";
import { ErrorNotice } from "@/components/ui/notice";

interface Props {
  title: string;
  lead?: ReactNode;
  action: string;
  submit: (fields: Fields) => Promise<void>;
  footer?: ReactNode;
  children: ReactNode;
}

const never = (): (() => void) => () => {};

/** The frame of the pages that come before the console. */
export function Door({ title, lead, action, submit, footer, children }: Props): ReactNode {
  const { mutate, error, isPending, isSuccess } = useMutation({ mutationFn: submit });
  // Until the scripts have loaded, a submit would be the browser's own and would lose what was typed.
  const ready = useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
  return (
    <main className="grid min-h-dvh place-items-center bg-panel p-4">
      <title>{`${title} · Haltline`}</title>
      <div className="grid w-full max-w-sm gap-5">
        <Logo />

        <form method="post" onSubmit={onFields(mutate)} className="card grid gap-4 p-6">
          <h1 className="text-lg font-semibold">{title}</h1>
          {lead}
          {children}
          <ErrorNotice error={error} />
          <Button type="submit" look="primary" disabled={!ready || isPending || isSuccess}>
            {action}
          </Button>
        </form>
        {footer}
      </div>
    </main>
  );
}

export function EmailField(): ReactNode {
  return <Field label="E-mail" name="email" inputMode="email" autoComplete="username" autoCapitalize="none" required />;
}

export function NewPasswordField({ label }: { label: string }): ReactNode {
  return (
    <Field
      label={label}
      hint="At least 8 characters."
      name="password"
      type="password"
      autoComplete="new-password"
      minLength={8}
      required
    />
  );
}
