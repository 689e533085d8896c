import { type Signal, useSignal } from "@preact/signals";
import { ChevronsLeftRight, ImageOff, LoaderCircle, Maximize, Minimize, Minus, Plus } from "lucide-preact";
import { useRef } from "preact/hooks";
import { type Comparison, preview, previewIsStale } from "../model/preview.ts";
import { IconButton } from "./controls.tsx";
import { useSize } from "./hooks.ts";
import { usePanZoom } from "./pan-zoom.ts";
import { bytes, formatName, forVisitors } from "./text.ts";

/** From here on pixels are shown as squares, since smoothing would hide what compression did. */
const PIXELATED_SCALE = 3;

interface Props {
  comparison: Comparison;
  frame: { width: number; height: number };
  split: Signal<number>;
}

function BeforeAndAfter({ comparison: { before, after, output }, frame, split }: Props) {
  const { scale, x, y, isFitted, zoomIn, zoomOut, toggle, handlers } = usePanZoom(frame, output);
  const placement = {
    width: `${output.width * scale}px`,
    height: `${output.height * scale}px`,
    translate: `calc(${x}px - 50%) calc(${y}px - 50%)`,
    imageRendering: scale >= PIXELATED_SCALE ? "pixelated" : "auto",
  };
  return (
    <div class="comparison" style={{ "--split": `${split.value}%` }}>
      <div
        class={isFitted ? "sides" : "sides zoomed"}
        role="application"
        aria-label="Picture. Plus and minus zoom, and the arrow keys move it."
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the keys that its label names
        tabIndex={0}
        {...handlers}
      >
        <div class="before">
          <img src={before} alt="Before" style={placement} draggable={false} />
        </div>
        <div class="after">
          <img src={after} alt="After" style={placement} draggable={false} />
        </div>
      </div>
      <input
        type="range"
        aria-label="Divide before and after"
        step="any"
        value={split.value}
        onInput={(event) => (split.value = event.currentTarget.valueAsNumber)}
      />
      <div class="divider">
        <ChevronsLeftRight size={20} />
      </div>
      <p class="badge left">
        Original <b>{bytes(output.source.size)}</b>
      </p>
      <p class="badge right">
        {formatName(output.format)} <b>{bytes(output.file.size)}</b>
      </p>
      <div class="badge zoom">
        <IconButton icon={Minus} label="Zoom out" onClick={zoomOut} />
        <span>{Math.round(scale * 100)}%</span>
        <IconButton icon={Plus} label="Zoom in" onClick={zoomIn} />
        <IconButton icon={isFitted ? Maximize : Minimize} label={isFitted ? "Look closely" : "Fit"} onClick={toggle} />
      </div>
    </div>
  );
}

export function Viewer() {
  const element = useRef<HTMLElement>(null);
  const frame = useSize(element);
  const split = useSignal(50);
  const shown = preview.value;
  return (
    <section ref={element} class="viewer" aria-label="Before and after" aria-busy={previewIsStale.value}>
      {shown && "output" in shown && (
        <BeforeAndAfter key={shown.picture.id} comparison={shown} frame={frame} split={split} />
      )}
      {shown && "error" in shown && (
        <div class="failure">
          <ImageOff size={32} />
          <h2>This one did not work</h2>
          <p>{forVisitors(shown.error)}</p>
        </div>
      )}
      {previewIsStale.value && (
        <p class="badge busy">
          <LoaderCircle size={14} class="spinner" /> Working
        </p>
      )}
    </section>
  );
}
