import { Check, Copy } from "lucide-preact";
import { useState } from "preact/hooks";
import { highlight } from "sugar-high";
import { codeOf } from "../model/code.ts";
import { report } from "../model/notice.ts";
import { job } from "../model/settings.ts";

export function CodePanel() {
  const code = codeOf(job.value);
  const [copied, setCopied] = useState("");

  async function copy() {
    await navigator.clipboard.writeText(code);
    setCopied(code);
  }

  return (
    <>
      <button type="button" class="button aside" onClick={() => copy().catch(report)}>
        {copied === code ? <Check size={16} /> : <Copy size={16} />} <span>{copied === code ? "Copied" : "Copy"}</span>
      </button>
      <pre class="panel code">
        <code dangerouslySetInnerHTML={{ __html: highlight(code) }} />
      </pre>
    </>
  );
}
