import type { Source } from "../codecs/codec.ts";
import { readerOf } from "../codecs/lookup.ts";
import { openThrough, type PluginLink } from "../codecs/plugin-link.ts";
import { rgba } from "../codecs/rgba.ts";
import { type Exif, readExif } from "../image/exif/index.ts";
import { type Profile, readProfile } from "../image/icc/index.ts";
import { enforce, type Limits } from "../image/limits.ts";
import { fromExif, type Orientation } from "../image/orientation.ts";
import { isOpaque, streamPixels } from "../image/pixels.ts";
import type { Pixels, Size } from "../image/shape.ts";

/** What a job starts from, with its header read. */
export interface Input {
  readonly format: string;
  readonly type: string;
  /** In bytes. */
  readonly size: number;
  readonly source: Source;
  readonly frames: number;
  readonly exif: Exif;
  /** What sets it upright. */
  readonly orientation: Orientation;
  readonly profile?: Profile;
  /** Surer than `source.alpha`, and perhaps slower. */
  isOpaque(): boolean;
}

async function openFile(bytes: Uint8Array, limits: Limits, plugins: PluginLink) {
  const codec = readerOf(bytes);
  const { format, type, source } = codec
    ? { ...codec, source: await codec.open(bytes, limits) }
    : await openThrough(plugins, bytes, limits);
  return { format, type, size: bytes.length, source, isOpaque: () => !source.alpha };
}

function openPixels(pixels: Pixels) {
  const { width, height, data } = pixels;
  let opaque: boolean | undefined;
  const lookThrough = () => (opaque ??= isOpaque(pixels));
  const decode: Source["decode"] = (workspace, { region, density, chromaDensity }) => {
    // Looking reads every pixel. Shrinking as RGBA looks at each row anyway, and leaves little to gain afterwards.
    const shrinksAsRgba = density.x < 1 && chromaDensity.x === density.x;
    const alpha = !(opaque ?? (!shrinksAsRgba && isOpaque(pixels, region)));
    return streamPixels(workspace, pixels, alpha, region);
  };
  const source: Source = { width, height, alpha: true, lossless: true, decode };
  return { format: rgba.format, type: rgba.type, size: data.length, source, isOpaque: lookThrough };
}

export async function openInput(input: Uint8Array | Pixels, limits: Limits, plugins: PluginLink): Promise<Input> {
  const opened = "width" in input ? openPixels(input) : await openFile(input, limits, plugins);
  const { source } = opened;
  const exif = readExif(source.exif);
  const frames = source.animation?.durations.length ?? 1;
  const orientation = fromExif(source.orientation ?? exif.orientation);
  return { ...opened, frames, exif, orientation, profile: readProfile(source.icc, exif) };
}

/** Refuses a picture that is past the limits. `subject` opens the message: "The result would be". */
export function enforceSize(limits: Limits, { width, height }: Size, frames: number, subject: string): void {
  const pixels = width * height;
  enforce(limits, "pixels", pixels, `${subject} ${width}x${height}, which is ${pixels} pixels`);
  if (frames === 1) return;
  enforce(limits, "frames", frames, `${subject} ${frames} frames long`);
  enforce(limits, "totalPixels", pixels * frames, `${subject} ${pixels * frames} pixels over ${frames} frames`);
}
