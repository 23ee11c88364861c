import { type ReactNode, useState } from "react";
import { useChange } from "@/components/api/refresh";
import { send } from "@/components/api/request";
import { NewPasswordField } from "@/components/sign-in/door";
import { Inline } from "@/components/text/literal";
import { FormDialog } from "@/components/ui/dialog";
import { Field, type Fields, SelectField } from "@/components/ui/form";
import { Options } from "@/components/ui/options";
import type { PersonView } from "@/lib/contracts/people";
import { type Role, ROLES } from "@/lib/contracts/words";

export const ROLE_MEANINGS: Record<Role, string> = {
  viewer: "Reads calls, traces and the policy.",
  reviewer: "Reads, approves and denies calls, and resets attempts.",
  admin: "Reviews, and changes the policy, keys and people.",
};

interface Props {
  person: PersonView;
  onClose: () => void;
}

function RoleField({ initial }: { initial: Role }): ReactNode {
  const [role, setRole] = useState(initial);
  return (
    <SelectField
      label="Role"
      name="role"
      hint={ROLE_MEANINGS[role]}
      value={role}
      onChange={(event) => setRole(event.target.value as Role)}
    >
      <Options values={ROLES} />
    </SelectField>
  );
}

export function AddPerson({ onClose }: { onClose: () => void }): ReactNode {
  const add = useChange("people", (field: Fields) =>
    send("POST", "/v1/users", { email: field("email"), role: field("role"), password: field("password") }),
  );
  return (
    <FormDialog title="Add a person" action="Add person" change={add} onClose={onClose}>
      <Field label="E-mail" name="email" inputMode="email" autoCapitalize="none" required />
      <RoleField initial="reviewer" />
      <NewPasswordField label="Password" />
    </FormDialog>
  );
}

export function ChangeRole({ person, onClose }: Props): ReactNode {
  const change = useChange("people", (field: Fields) =>
    send("PATCH", `/v1/users/${person.id}`, { role: field("role") }),
  );
  return (
    <FormDialog
      title={
        <>
          Change the role of <Inline text={person.email} />
        </>
      }
      action="Save"
      change={change}
      onClose={onClose}
    >
      <RoleField initial={person.role} />
    </FormDialog>
  );
}

export function RemovePerson({ person, onClose }: Props): ReactNode {
  const remove = useChange<unknown, Fields>("people", () => send("DELETE", `/v1/users/${person.id}`));
  return (
    <FormDialog
      title={
        <>
          Remove <Inline text={person.email} />?
        </>
      }
      action="Remove person"
      danger
      change={remove}
      onClose={onClose}
    >
      <p>They are signed out at once, and their tokens stop working. Their past reviews stay on record.</p>
    </FormDialog>
  );
}
