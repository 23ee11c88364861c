"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { get } from "@/components/api/request";
import { Field } from "@/components/ui/form";
import { Notice } from "@/components/ui/notice";
import { Door, EmailField } from "./door";
import { enter } from "./enter";

export function SignIn(): ReactNode {
  const setup = useQuery({ queryKey: ["setup"], queryFn: () => get<{ needed: boolean }>("/v1/setup") });
  return (
    <Door
      title="Sign in"
      action="Sign in"
      submit={(field) => enter(field("email"), field("password"))}
      lead={
        setup.data?.needed && (
          <Notice tone="info">
            No admin exists yet. Open the one-time link that the server printed when it started. If you no longer have
            it, start the server again.
          </Notice>
        )
      }
      footer={
        <details className="px-1 text-muted">
          <summary>Lost your password?</summary>
          <p className="mt-2">
            Whoever runs the server can get you a one-time link that sets a new one, with{" "}
            <code className="text-ink">haltline recover YOUR-EMAIL</code> on its machine.
          </p>
        </details>
      }
    >
      <EmailField />
      <Field label="Password" name="password" type="password" autoComplete="current-password" required />
    </Door>
  );
}
