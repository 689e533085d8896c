import { Download, Trash2 } from "lucide-preact";
import { download } from "../model/download.ts";
import { type Output, remove, selected } from "../model/pictures.ts";
import { preview, previewIsStale } from "../model/preview.ts";
import { IconButton } from "./controls.tsx";
import { Saving } from "./saving.tsx";
import { bytes, dimensions, formatName } from "./text.ts";

function Findings({ output: { palette, tags, warnings } }: { output: Output }) {
  return (
    <div class="findings">
      <ul class="swatches" aria-label="Palette">
        {palette.map(({ color, name, share }) => {
          const label = `${name} ${color}, ${Math.round(share * 100)}%`;
          return <li key={color} style={{ background: color }} title={label} aria-label={label} />;
        })}
      </ul>
      <ul class="tags" aria-label="Tags">
        {tags.map((tag) => (
          <li key={tag}>{tag}</li>
        ))}
      </ul>
      {warnings.length > 0 && <p class="warning">{warnings.join(" ")}</p>}
    </div>
  );
}

function conversion(output: Output): string {
  const { source, format, quality } = output;
  const result = `${dimensions(output)} ${formatName(format)}${quality ? `, quality ${quality}` : ""}`;
  return `${dimensions(source)} ${formatName(source.format)} → ${result}`;
}

export function Details() {
  const picture = selected.value;
  if (!picture) return null;
  const shown = preview.value;
  const output = shown?.picture === picture && "output" in shown ? shown.output : undefined;
  const fresh = previewIsStale.value ? undefined : output;
  return (
    <section class="details card" aria-label="Selected image">
      <div class="title">
        <h2>{picture.file.name}</h2>
        {output && <Saving before={picture.file.size} after={output.file.size} />}
        <p>{output ? conversion(output) : bytes(picture.file.size)}</p>
      </div>
      <IconButton icon={Trash2} label="Remove" onClick={() => remove(picture)} />
      <button type="button" class="button" aria-disabled={!fresh} onClick={() => fresh && download(fresh.file)}>
        <Download size={16} /> <span>Download</span>
      </button>
      {output && <Findings output={output} />}
    </section>
  );
}
