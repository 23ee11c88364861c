import { Check, Copy } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Button } from "./button";

export function CodeBlock({ label, code }: { label: string; code: string }): ReactNode {
  const ref = useRef<HTMLPreElement>(null);
  const [copied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(code);
      setCopied(true);
    } catch {
      // Browsers keep the clipboard from plain-HTTP pages. Selected text can still be copied by hand.
      if (ref.current) getSelection()?.selectAllChildren(ref.current);
    }
  }
  return (
    <div className="flex min-w-0 items-start rounded-md border bg-panel">
      <pre ref={ref} className="min-w-0 flex-1 px-3 py-2.5 leading-5 whitespace-pre-wrap wrap-anywhere">
        {code}
      </pre>
      <Button look="quiet" className="m-1" aria-label={copied ? "Copied" : `Copy ${label}`} onClick={() => void copy()}>
        {copied ? <Check size={14} /> : <Copy size={14} />}
      </Button>
    </div>
  );
}
