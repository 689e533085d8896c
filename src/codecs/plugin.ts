// What a plug-in codec is. Its functions run on the thread that it was given on, and workers call them there.
import type { Limits } from "../image/limits.ts";
import type { Pixels, Size } from "../image/shape.ts";
import type { Encoding, Metadata } from "./codec.ts";

/** What a file says before its pixels. The size is that of the pixels that `decode` gives. */
export interface PluginHeader extends Size, Metadata {
  /** Whether any pixel may be less than opaque. */
  readonly alpha: boolean;
  /** What sets those pixels upright, from 1 to 8 as in EXIF. The default is 1, whatever `exif` says. */
  readonly orientation?: number;
  /** Whether the file has more frames than the first, which is the one that `decode` gives. */
  readonly animated?: boolean;
  /** How many, if the header says. */
  readonly frames?: number;
  /** Bytes that decoding will hold. The default is the pixels' own. */
  readonly memory?: number;
}

export interface PluginContext {
  readonly limits: Limits;
  readonly signal: AbortSignal;
  /** Whether the work belongs on this thread: the pool has `workers: 0`, or this is a worker already. */
  readonly inline: boolean;
  warn(message: string): void;
}

export interface PluginDecoder {
  /** Whether a file is in this format, by its first bytes. */
  matches(bytes: Uint8Array): boolean;
  readHeader(bytes: Uint8Array, limits: Limits): PluginHeader | Promise<PluginHeader>;
  /** Called once the header has passed the limits. The pixels' buffer is taken over. */
  decode(bytes: Uint8Array, context: PluginContext): Pixels | Promise<Pixels>;
}

export type PluginEncoding = Pick<Encoding, "quality" | "effort" | "lossless" | "subsampling" | "exif" | "icc">;

export interface EncoderTraits {
  /** Whether the format holds transparency. Without it, pictures come flattened. */
  readonly alpha?: boolean;
  /** Whether it writes `icc`. Without it, pictures come in sRGB. */
  readonly profile?: boolean;
  readonly maxSide?: number;
  /** Bytes that encoding holds for each pixel. */
  readonly memoryPerPixel?: number;
}

export interface PluginEncoder extends EncoderTraits {
  /** `maxBytes` calls it several times. The result's buffer is taken over. */
  encode(pixels: Pixels, encoding: PluginEncoding, context: PluginContext): Uint8Array | Promise<Uint8Array>;
}

export interface Plugin {
  /** Its name in `compress({ format })` and in results. */
  readonly format: string;
  /** The media type. */
  readonly type: string;
  readonly decoder?: PluginDecoder;
  readonly encoder?: PluginEncoder;
}
