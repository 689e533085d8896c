import { Check, Copy } from "lucide-preact";
import { useState } from "preact/hooks";
import { type ParseOptions, parse } from "sugar-high/core";
import * as javascript from "sugar-high/lang/javascript";
import { codeOf } from "../model/code.ts";
import { report } from "../model/notice.ts";
import { job } from "../model/settings.ts";

function highlight(code: string) {
  const { lines } = parse(code, javascript as ParseOptions);
  return lines.map(({ tokens }) => [tokens.map(({ type, value }) => <span class={type}>{value}</span>), "\n"]);
}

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
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: Safari would not let the keyboard scroll it otherwise */}
      <pre class="panel code" tabIndex={0}>
        <code>{highlight(code)}</code>
      </pre>
    </>
  );
}
