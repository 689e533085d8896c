// The selected picture, before and after the current job.
import { effect, signal } from "@preact/signals";
import { type Pipeline, pipeline, toFile } from "pixmill";
import { type Output, outputOf, type Picture, selected } from "./pictures.ts";
import { previewPool } from "./pools.ts";
import { job } from "./settings.ts";

/** `before` and `after` are object URLs. */
export interface Comparison {
  picture: Picture;
  output: Output;
  before: string;
  after: string;
}

export type Preview = Comparison | { picture: Picture; error: string };

/** The last one stays up while the next is made. */
export const preview = signal<Preview>();
export const previewIsStale = signal(false);

const SETTLE_MS = 40;
/** With no format, what is opaque becomes a JPEG and the rest a PNG. */
const faithfulCopy = pipeline().compress({ quality: 98, subsampling: "4:4:4", effort: 0 });

const urlsOf = (shown?: Preview) => (shown && "output" in shown ? [shown.before, shown.after] : []);

/** Gives a URL once the browser has decoded it, so that both sides change in the same frame. */
async function display(file: Blob, made: string[]): Promise<string> {
  const image = new Image();
  image.src = URL.createObjectURL(file);
  made.push(image.src);
  await image.decode().catch(() => {
    // Browsers refuse to decode a very large image ahead of time, and still show it.
    if (!image.naturalWidth) throw new Error(`This browser cannot show a file of the type ${file.type}.`);
  });
  return image.src;
}

async function compare(picture: Picture, steps: Pipeline, signal: AbortSignal, made: string[]): Promise<Comparison> {
  const options = { pool: previewPool, signal };
  const status = picture.status.value;
  const output = status.is === "done" ? status.output : outputOf(await steps.run(picture.file, options));
  const [shown] = preview.value?.picture === picture ? urlsOf(preview.value) : [];
  // Few browsers show HEIC or JPEG XL.
  const convert = async () => display(toFile(await faithfulCopy.run(picture.file, options)), made);
  const before = shown ?? (await display(picture.file, made).catch(convert));
  return { picture, output, before, after: await display(output.file, made) };
}

async function refresh(picture: Picture | undefined, steps: Pipeline, signal: AbortSignal): Promise<void> {
  const made: string[] = [];
  const failed = ({ message }: Error) => picture && { picture, error: message };
  const next = picture && (await compare(picture, steps, signal, made).catch(failed));
  const old = urlsOf(preview.value);
  if (!signal.aborted) {
    preview.value = next;
    previewIsStale.value = false;
  }
  for (const url of [...old, ...made]) if (!urlsOf(preview.value).includes(url)) URL.revokeObjectURL(url);
}

export function keepPreviewFresh(): void {
  effect(() => {
    const stop = new AbortController();
    const timer = setTimeout(refresh, SETTLE_MS, selected.value, job.value, stop.signal);
    previewIsStale.value = true;
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  });
}
