import { FolderOpen, ImagePlus } from "lucide-preact";
import type { TargetedEvent } from "preact";
import { useRef } from "preact/hooks";
import { pick } from "../model/intake.ts";

function take({ currentTarget: input }: TargetedEvent<HTMLInputElement>) {
  pick([...(input.files ?? [])]);
  // Otherwise the same file could not be picked twice.
  input.value = "";
}

export function Pickers({ large = false }) {
  const files = useRef<HTMLInputElement>(null);
  const folder = useRef<HTMLInputElement>(null);
  return (
    <div class={large ? "pickers large" : "pickers"}>
      <button type="button" class={large ? "button primary" : "button"} onClick={() => files.current?.click()}>
        <ImagePlus size={16} /> {large ? "Choose images" : "Add images"}
      </button>
      <button type="button" class="button" onClick={() => folder.current?.click()}>
        <FolderOpen size={16} /> <span>{large ? "Choose a folder" : "Add a folder"}</span>
      </button>
      <input ref={files} type="file" accept="image/*,.heic,.heif,.avif,.jxl" multiple hidden onChange={take} />
      <input ref={folder} type="file" {...{ webkitdirectory: true }} hidden onChange={take} />
    </div>
  );
}
