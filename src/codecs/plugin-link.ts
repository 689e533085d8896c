// A job's side of the plug-ins, which may be on another thread. It makes each look like a built-in codec.
import { hasText } from "../image/bytes.ts";
import { enforce, type Limits } from "../image/limits.ts";
import { gatherPixels, streamPixels } from "../image/pixels.ts";
import type { Pixels } from "../image/shape.ts";
import { decodeInBrowser } from "./browser/decode.ts";
import type { Encoder, Source, Writer } from "./codec.ts";
import type { EncoderTraits, Plugin, PluginEncoding, PluginHeader } from "./plugin.ts";

/** Where a profile's header names its colour space. */
const PROFILE_SPACE = 16;

type Kind = Pick<Plugin, "format" | "type">;

export interface Opened extends Kind {
  readonly header: PluginHeader;
  /** Present when no plug-in reads the file and the browser is to try: what to say if it cannot. */
  readonly refusal?: string;
}

/** All that these take and give survives structured cloning. */
export interface PluginCalls {
  /** Throws `unsupported` for a file that nothing reads. */
  open(bytes: Uint8Array): Promise<Opened>;
  decode(format: string, bytes: Uint8Array, header: PluginHeader): Promise<Pixels>;
  encode(format: string, pixels: Pixels, encoding: PluginEncoding): Promise<Uint8Array<ArrayBuffer>>;
}

export interface PluginLink extends PluginCalls {
  readonly writers: readonly (Kind & EncoderTraits)[];
}

export async function openThrough(link: PluginLink, bytes: Uint8Array, limits: Limits) {
  const { format, type, header, refusal } = await link.open(bytes);
  const { width, height, alpha, exif, icc, orientation = 1, frames, memory = width * height * 4 } = header;
  const metadata = (exif?.length ?? 0) + (icc?.length ?? 0);
  enforce(limits, "metadataBytes", metadata, `This file has ${metadata} bytes of metadata`);
  // Plug-ins give RGBA even for grey, so only the profile's colour space tells.
  const fromGray = icc && hasText(icc, PROFILE_SPACE, "GRAY");

  const decode: Source["decode"] = (workspace, { region }) => {
    workspace.arena.charge(memory);
    if (header.animated)
      workspace.warn(`Only the first frame was kept, because animated ${format} is read as a still.`);
    const pixels = { width, height, fromGray, data: new Uint8Array() as Pixels["data"] };
    const { picture, run } = streamPixels(workspace, pixels, alpha, region);
    return {
      picture,
      async run() {
        const decoding = refusal ? decodeInBrowser(bytes, type, header, refusal) : link.decode(format, bytes, header);
        pixels.data = (await decoding).data;
        return run();
      },
    };
  };
  const source: Source = { width, height, alpha, lossless: false, exif, icc, orientation, frames, decode };
  return { format, type, source };
}

export function writersOf(link: PluginLink): Writer[] {
  return link.writers.map(({ format, type, alpha = false, profile, maxSide = Infinity, memoryPerPixel = 0 }) => {
    const encode: Encoder["encode"] = (picture, encoding) => {
      const { width, height } = picture.shape;
      picture.workspace.arena.charge(width * height * memoryPerPixel);
      const data = gatherPixels(picture);
      return () => link.encode(format, { data, width, height }, encoding);
    };
    const encoder: Encoder = { alpha, srgbOnly: !profile, animation: false, maxSide, layout: () => "rgba", encode };
    return { format, type, encoder };
  });
}
