import { type ReactNode, useState } from "react";
import { editPolicy, grantTool } from "@/components/api/edit-policy";
import { usePolicy } from "@/components/api/queries";
import { useChange } from "@/components/api/refresh";
import { Inline } from "@/components/text/literal";
import { FormDialog } from "@/components/ui/dialog";
import { Field, type Fields } from "@/components/ui/form";
import { NamePicker } from "@/components/ui/name-picker";
import type { AgentView } from "@/lib/contracts/agents";
import type { PolicyEdit } from "@/lib/contracts/policy-api";

function ToolPicker({ chosen, onChange }: { chosen: string[]; onChange: (tools: string[]) => void }): ReactNode {
  const policy = usePolicy().data?.document;
  const names = Object.keys(policy?.tools ?? {});
  if (policy && names.length === 0)
    return (
      <p className="text-muted">
        The policy has no tools yet. Those that the agent asks for will be listed under Tools, to admit.
      </p>
    );
  return <NamePicker legend="Tools that it may ask for" names={names} chosen={chosen} onChange={onChange} />;
}

export function AddAgent({ agents, onClose }: { agents: AgentView[]; onClose: () => void }): ReactNode {
  const [tools, setTools] = useState<string[]>([]);
  const add = useChange("policy", async (field: Fields) => {
    const name = field("name").trim();
    if (agents.some((agent) => agent.name === name && agent.inPolicy))
      throw new Error(`${name} is already in the policy.`);
    await editPolicy([{ op: "set", path: ["agents", name, "tools"], value: tools }]);
  });
  return (
    <FormDialog title="Add an agent" action="Add agent" change={add} onClose={onClose}>
      <Field label="Name" name="name" placeholder="support" maxLength={200} required />
      <ToolPicker chosen={tools} onChange={setTools} />
    </FormDialog>
  );
}

export function EditTools({ agent, onClose }: { agent: AgentView; onClose: () => void }): ReactNode {
  // Only what was ticked or unticked here is sent, so that another admin's change survives.
  const [before] = useState(agent.tools);
  const [tools, setTools] = useState(before);
  const save = useChange<void, Fields>("policy", async () => {
    const added = tools.filter((tool) => !before.includes(tool)).map((tool) => grantTool(agent.name, tool));
    const removed = before
      .filter((tool) => !tools.includes(tool))
      .map((value): PolicyEdit => ({ op: "exclude", path: ["agents", agent.name, "tools"], value }));
    if (added.length + removed.length > 0) await editPolicy([...added, ...removed]);
  });
  return (
    <FormDialog
      title={
        <>
          Tools of <Inline text={agent.name} />
        </>
      }
      action="Save"
      change={save}
      onClose={onClose}
    >
      <ToolPicker chosen={tools} onChange={setTools} />
    </FormDialog>
  );
}
