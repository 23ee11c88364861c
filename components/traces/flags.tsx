import { Flag } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import type { SpanFlag } from "@/lib/contracts/traces";

const FLAGS: Record<SpanFlag, [tone: Tone, meaning: string]> = {
  stray: ["deny", "A result came for this call while it was not allowed. The agent may have run the tool anyway."],
  unreported: ["hold", "This call was allowed, and no result has come. Check whether it took effect."],
  unguarded: ["deny", "No decision matches this run of a tool, so it may have gone around the guard."],
};

export function FlagBadges({ flags = [] }: { flags?: SpanFlag[] }): ReactNode {
  return flags.map((flag) => (
    <Badge key={flag} tone={FLAGS[flag][0]}>
      <Flag size={11} strokeWidth={2.5} />
      {flag}
    </Badge>
  ));
}

export function FlagNotices({ flags = [] }: { flags?: SpanFlag[] }): ReactNode {
  return flags.map((flag) => (
    <Notice key={flag} tone={FLAGS[flag][0]}>
      {FLAGS[flag][1]}
    </Notice>
  ));
}
