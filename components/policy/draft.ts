import { createStored } from "@/components/ui/stored";

interface Base {
  version: number;
  source: string;
}

export interface Draft {
  source: string;
  /** The version that the draft started from. Saving names it, so that no later version is overwritten unseen. */
  base: Base;
  /** What to check, when the draft was made from observed calls. */
  notes?: string[];
}

/** Kept for the tab, so that leaving the page, a reload or a new sign-in loses nothing. */
export const storedDraft = createStored<Draft | null>("sessionStorage", "haltline.draft", null);

/** The editor knows one kind of line ending. */
export const editable = (source: string): string => source.replace(/\r\n?/g, "\n");

/** Null when the text is the base's own. */
export function draftOf({ version, source: baseSource }: Base, source: string): Draft | null {
  const draft = { source: editable(source), base: { version, source: editable(baseSource) } };
  return draft.source === draft.base.source ? null : draft;
}
