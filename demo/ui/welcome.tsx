import { LoaderCircle, Sparkles } from "lucide-preact";
import { inWorker } from "../chores/in-worker.ts";
import { SAMPLE_NAMES, type SampleName } from "../chores/samples/names.ts";
import { addSamples, samplesDrawn } from "../model/intake.ts";
import { report } from "../model/notice.ts";
import { useImageUrl } from "./hooks.ts";
import { Pickers } from "./pickers.tsx";

const PRINTS: SampleName[] = ["balloons.jpg", "aurora.jpg", "lake-at-dusk.jpg"];
const PRINT_SCALE = 0.32;

const drawPrint = (name: SampleName) => inWorker((chores) => chores.drawSample(name, PRINT_SCALE));

function Print({ name }: { name: SampleName }) {
  const url = useImageUrl(name, drawPrint);
  return <div class="print">{url && <img src={url} alt="" />}</div>;
}

function SamplesButton() {
  const drawn = samplesDrawn.value;
  const isDrawing = drawn !== undefined;
  return (
    <button type="button" class="button quiet" aria-busy={isDrawing} onClick={() => addSamples().catch(report)}>
      {isDrawing ? <LoaderCircle size={16} class="spinner" /> : <Sparkles size={16} />}
      {isDrawing ? `Drawing samples: ${drawn} of ${SAMPLE_NAMES.length}` : "Or try some samples"}
    </button>
  );
}

export function Welcome() {
  return (
    <main class="welcome">
      <h1>
        Shrink a folder of photos, <em>right in this tab</em>
      </h1>
      <p class="lead">Resize, filter, compress and tag hundreds of images at once, with no upload.</p>
      <div class="drop-zone">
        <div class="prints">
          {PRINTS.map((name) => (
            <Print key={name} name={name} />
          ))}
        </div>
        <p>Drop or paste images anywhere</p>
        <Pickers large />
        <SamplesButton />
        <small>JPEG, PNG, WebP, GIF, HEIC, AVIF and JPEG XL</small>
      </div>
      <dl class="facts">
        <div>
          <dt>Many at once</dt>
          <dd>WebAssembly with SIMD, on a pool of workers. The page stays smooth, and works offline.</dd>
        </div>
        <div>
          <dt>Right by default</dt>
          <dd>Photos come out upright, in true colour, and without the place where they were taken.</dd>
        </div>
        <div>
          <dt>
            <code>npm install pixmill</code>
          </dt>
          <dd>This page is a library's demo. The same code runs in Node, Deno, Bun and at the edge.</dd>
        </div>
      </dl>
    </main>
  );
}
