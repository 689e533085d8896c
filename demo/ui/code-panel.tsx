import { computed } from "@preact/signals";
import { Check, Copy } from "lucide-preact";
import { useState } from "preact/hooks";
import { type ParseOptions, parse } from "sugar-high/core";
import * as javascript from "sugar-high/lang/javascript";
import { codeOf } from "../model/code.ts";
import { report } from "../model/notice.ts";
import { pictures } from "../model/pictures.ts";
import { codecs } from "../model/pools.ts";
import { job, settings } from "../model/settings.ts";

const program = computed(() => {
  const read = pictures.value.map(({ status: { value } }) => value.is === "done" && value.output.source.format);
  const formats = new Set([settings.value.format, ...read]);
  const needed = codecs.map(({ format }) => format).filter((format) => formats.has(format));
  return codeOf(job.value, needed);
});

function highlight(code: string) {
  const { lines } = parse(code, javascript as ParseOptions);
  return lines.map(({ tokens }) => [tokens.map(({ type, value }) => <span class={type}>{value}</span>), "\n"]);
}

export function CodePanel() {
  const code = program.value;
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
