import type { Animation } from "../codecs/codec.ts";
import type { PluginLink } from "../codecs/plugin-link.ts";
import type { Exif } from "../image/exif/index.ts";
import type { Limits } from "../image/limits.ts";
import { orientSize } from "../image/orientation.ts";
import type { Pixels } from "../image/shape.ts";
import { openInput } from "./input.ts";

/** What a header says. */
export interface Description {
  format: string;
  type: string;
  /** As displayed, after any EXIF orientation. */
  width: number;
  height: number;
  /** In bytes. */
  size: number;
  /** Whether any pixel may be less than opaque. */
  alpha: boolean;
  frames: number;
  animation?: Animation;
  /** The name of the colour profile. */
  profile?: string;
  exif: Exif;
}

export async function describe(image: Uint8Array | Pixels, limits: Limits, plugins: PluginLink): Promise<Description> {
  const input = await openInput(image, limits, plugins);
  const { format, type, size, source, frames, exif, orientation, profile, isOpaque } = input;
  const { animation } = source;
  return {
    format,
    type,
    ...orientSize(source, orientation),
    size,
    alpha: !isOpaque(),
    frames: source.frames ?? frames,
    animation,
    profile: profile?.name,
    exif,
  };
}
