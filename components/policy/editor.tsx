import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Text, Transaction } from "@codemirror/state";
import { EditorView, placeholder } from "@codemirror/view";
import {
  type ReactNode,
  type Ref,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
} from "react";
import { placeOfRule } from "@/components/reasons/rule-place";
import { useUrlParam } from "@/components/ui/url";
import type { Fault } from "@/lib/contracts/common";
import { editorSetup } from "./editor-setup";

export interface EditorHandle {
  goTo: (fault: Fault) => void;
}

interface Props {
  ref: Ref<EditorHandle>;
  value: string;
  readOnly: boolean;
  /** Undefined while the text is being checked: the marks that are there then stay, and move with the text. */
  faults: Fault[] | undefined;
  onChange: (value: string) => void;
}

const EXAMPLE = `tools:
  refund: { tier: high }
agents:
  support: { tools: [refund] }`;

function diagnose(text: Text, { line = 1, column = 1, message }: Fault): Diagnostic {
  const { from, to } = text.line(Math.min(line, text.lines));
  return { from: Math.min(from + column - 1, to), to, severity: "error", message };
}

export function Editor({ ref, value, readOnly, faults, onChange }: Props): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const changed = useEffectEvent(onChange);

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      extensions: [
        editorSetup,
        placeholder(EXAMPLE),
        EditorState.readOnly.of(readOnly),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (docChanged && !transactions.some((change) => change.annotation(Transaction.remote)))
            changed(state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [readOnly]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.doc.toString() === value) return;
    editor.dispatch({
      changes: { from: 0, to: editor.state.doc.length, insert: value },
      selection: { anchor: Math.min(editor.state.selection.main.anchor, value.length) },
      annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
    });
  }, [value, readOnly]);

  useEffect(() => {
    const editor = view.current;
    if (editor && faults)
      editor.dispatch(
        setDiagnostics(
          editor.state,
          faults.map((fault) => diagnose(editor.state.doc, fault)),
        ),
      );
  }, [faults]);

  const rule = useUrlParam("rule");
  useEffect(() => {
    const editor = view.current;
    const place = editor && rule && placeOfRule(editor.state.doc.toString(), rule);
    if (!place) return;
    const selection = { anchor: place.from, head: place.to };
    editor.dispatch({ selection, effects: EditorView.scrollIntoView(place.from, { y: "center" }) });
    editor.focus();
  }, [rule, readOnly]);

  useImperativeHandle(ref, () => ({
    goTo(fault) {
      view.current?.dispatch({
        selection: { anchor: diagnose(view.current.state.doc, fault).from },
        scrollIntoView: true,
      });
      view.current?.focus();
    },
  }));

  return <div ref={parent} className="min-h-0 flex-1" />;
}
