"use client";

import type { ReactNode } from "react";
import { send } from "@/components/api/request";
import type { Fields } from "@/components/ui/form";
import type { PersonView } from "@/lib/contracts/people";
import { Door, EmailField, NewPasswordField } from "./door";
import { enter, linkToken } from "./enter";

async function setUp(field: Fields): Promise<void> {
  const password = field("password");
  const admin = await send<PersonView>("POST", "/v1/setup", { token: linkToken(), email: field("email"), password });
  await enter(admin.email, password);
}

export function Setup(): ReactNode {
  return (
    <Door
      title="Create the first admin"
      action="Create admin"
      submit={setUp}
      lead={<p className="text-muted">This link works once. You can add other people afterwards.</p>}
      footer={
        <p className="px-1 text-muted">
          Already done?{" "}
          <a href="/sign-in" className="link">
            Sign in
          </a>
        </p>
      }
    >
      <EmailField />
      <NewPasswordField label="Password" />
    </Door>
  );
}
