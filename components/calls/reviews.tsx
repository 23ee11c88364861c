import type { ReactNode } from "react";
import { Inline, Literal } from "@/components/text/literal";
import { Section } from "@/components/ui/section";
import { Ago } from "@/components/ui/time";
import type { CallView } from "@/lib/contracts/calls";

export function Reviews({ call }: { call: CallView }): ReactNode {
  if (call.reviews.length === 0 && call.quorum < 2) return null;
  return (
    <Section title="Reviews" aside={call.quorum > 1 && `${call.approvedBy.length} of ${call.quorum} approvals`}>
      {call.reviews.length === 0 && <p className="text-muted">Nobody has answered.</p>}
      {call.reviews.map(({ email, decision, note, at }, index) => (
        <div key={index}>
          <p>
            <span className={decision === "approve" ? "font-medium text-allow" : "font-medium text-deny"}>
              {decision === "approve" ? "Approved" : "Denied"}
            </span>{" "}
            by <Inline text={email} /> <Ago time={at} />
          </p>
          {note && (
            <p className="mt-0.5 border-l-2 pl-2 text-muted">
              <Literal text={note} />
            </p>
          )}
        </div>
      ))}
    </Section>
  );
}
