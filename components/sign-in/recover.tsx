"use client";

import type { ReactNode } from "react";
import { send } from "@/components/api/request";
import type { Fields } from "@/components/ui/form";
import type { PersonView } from "@/lib/contracts/people";
import { Door, NewPasswordField } from "./door";
import { enter, linkToken } from "./enter";

async function recover(field: Fields): Promise<void> {
  const password = field("password");
  const person = await send<PersonView>("POST", "/v1/recover", { token: linkToken(), password });
  await enter(person.email, password);
}

export function Recover(): ReactNode {
  return (
    <Door
      title="Choose a new password"
      action="Set password"
      submit={recover}
      lead={<p className="text-muted">This link works once.</p>}
    >
      <NewPasswordField label="New password" />
    </Door>
  );
}
