import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const raised = { backgroundColor: "var(--color-panel)", color: "var(--color-ink)", borderColor: "var(--color-line)" };

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "12.5px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--font-mono)", lineHeight: "1.6" },
  ".cm-content": { caretColor: "var(--color-ink)", padding: "10px 0" },
  ".cm-gutters": { ...raised, color: "var(--color-muted)" },
  ".cm-activeLineGutter": { backgroundColor: "transparent" },
  "&.cm-focused .cm-activeLineGutter": { backgroundColor: "var(--color-chosen)", color: "var(--color-ink)" },
  ".cm-tooltip, .cm-panels, .cm-textfield, .cm-button": { ...raised, backgroundImage: "none" },
});

const highlighting = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--color-info)" },
  { tag: tags.comment, color: "var(--color-muted)", fontStyle: "italic" },
  { tag: [tags.punctuation, tags.meta], color: "var(--color-muted)" },
]);

// Tab is left alone: YAML refuses tabs, and the key must still lead out of the editor.
export const editorSetup: Extension = [
  lintGutter(),
  lineNumbers(),
  highlightActiveLineGutter(),
  highlightSpecialChars({ addSpecialChars: /\p{Default_Ignorable_Code_Point}|\u00a0/u }),
  history(),
  keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
  yaml(),
  syntaxHighlighting(highlighting),
  theme,

  EditorView.contentAttributes.of({ "aria-label": "Policy", tabindex: "0" }),
];
