import { type ReactNode, useState } from "react";
import { editPolicy, grantTool } from "@/components/api/edit-policy";
import { useChange } from "@/components/api/refresh";
import { FormDialog } from "@/components/ui/dialog";
import { Field, type Fields } from "@/components/ui/form";
import { NamePicker } from "@/components/ui/name-picker";
import type { PolicyDocument } from "@/lib/contracts/policy";
import { newToolEdits, NewToolFields } from "./tier-fields";

export function AddTool({ policy, onClose }: { policy: PolicyDocument; onClose: () => void }): ReactNode {
  const [agents, setAgents] = useState<string[]>([]);
  const add = useChange("policy", async (field: Fields) => {
    const name = field("name").trim();
    if (Object.hasOwn(policy.tools ?? {}, name)) throw new Error(`${name} is already in the policy.`);
    await editPolicy([...newToolEdits(name, field), ...agents.map((agent) => grantTool(agent, name))]);
  });
  return (
    <FormDialog title="Add a tool" action="Add tool" change={add} onClose={onClose}>
      <Field label="Name" name="name" hint="Exactly as agents ask for it." maxLength={200} required />
      <NewToolFields />
      <NamePicker
        legend="Agents that may use it"
        names={Object.keys(policy.agents ?? {})}
        chosen={agents}
        onChange={setAgents}
      />
    </FormDialog>
  );
}
