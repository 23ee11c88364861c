"use client";

import { Lock, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useMay, useMe, usePaged } from "@/components/api/queries";
import { PageHeader } from "@/components/shell/page-header";
import { Inline } from "@/components/text/literal";
import { Badge } from "@/components/ui/badge";
import { DialogButton } from "@/components/ui/dialog-button";
import { Empty } from "@/components/ui/empty";
import { Pending } from "@/components/ui/pending";
import { byId, VirtualList } from "@/components/ui/virtual-list";
import type { PersonView } from "@/lib/contracts/people";
import { AddPerson, ChangeRole, RemovePerson, ROLE_MEANINGS } from "./person-dialogs";

function PersonRow({ person }: { person: PersonView }): ReactNode {
  const isMe = useMe().data?.id === person.id;
  return (
    <div className="flex flex-wrap items-center gap-2 border-b px-4 py-2">
      <div className="min-w-0 flex-1 basis-64">
        <p className="flex items-center gap-2 font-medium">
          <Inline text={person.email} />
          <Badge>{person.role}</Badge>
          {isMe && <span className="text-xs font-normal text-muted">you</span>}
        </p>
        <p className="text-xs text-muted">{ROLE_MEANINGS[person.role]}</p>
      </div>
      <DialogButton
        aria-label={`Change role of ${person.email}`}
        dialog={(close) => <ChangeRole person={person} onClose={close} />}
      >
        Change role
      </DialogButton>
      <DialogButton
        look="danger"
        aria-label={`Remove ${person.email}`}
        dialog={(close) => <RemovePerson person={person} onClose={close} />}
      >
        Remove
      </DialogButton>
    </div>
  );
}

function PeopleList(): ReactNode {
  const people = usePaged<PersonView>(["people"], "/v1/users");
  if (!people.items) return <Pending query={people} />;
  return (
    <VirtualList label="People" items={people.items} keyOf={byId} rowHeight={53} loadMore={people.loadMore}>
      {(person) => <PersonRow person={person} />}
    </VirtualList>
  );
}

export function People(): ReactNode {
  const mayManage = useMay("people:manage");
  return (
    <>
      <PageHeader title="People">
        {mayManage && (
          <DialogButton look="primary" dialog={(close) => <AddPerson onClose={close} />}>
            <Plus size={14} />
            Add person
          </DialogButton>
        )}
      </PageHeader>
      {mayManage ? (
        <PeopleList />
      ) : (
        <Empty icon={Lock} title="Only admins manage people">
          Ask an admin to add someone or to change a role.
        </Empty>
      )}
    </>
  );
}
