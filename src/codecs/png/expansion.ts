// From unfiltered rows to 8-bit grey or RGBA. Of a 16-bit sample only the high byte is kept, as libvips does.
import type { Workspace } from "../../image/workspace.ts";
import { COLOR_TYPES, type Format, GRAY, INDEXED, rowBytes } from "./format.ts";

const BLACK = 0xff000000;
/** As the source of the alpha lane, this says that there is none. */
const OPAQUE = 0x80;
/** The channel that red, green, blue and alpha each come from, by the number of channels. */
const CHANNELS = [[], [0, 0, 0], [0, 0, 0, 1], [0, 1, 2], [0, 1, 2, 3]];

const toPixel = ([red, green, blue, alpha]: ArrayLike<number> & Iterable<number>) =>
  red | (green << 8) | (blue << 16) | (alpha << 24);

/** Which of a pixel's bytes fills each of the four lanes: the samples' high bytes, or with `byte` 1 their low ones. */
export function laneSources({ colorType, depth }: Format, byte: number): number {
  const channels = CHANNELS[COLOR_TYPES[colorType].channels];
  return toPixel([...channels.map((channel) => (depth === 16 ? 2 * channel + byte : channel)), OPAQUE]);
}

/** The RGBA of each value of a sample. An index past the palette's end is black, as in browsers. */
function sampleColors({ colorType, depth, palette = new Uint8Array(), transparency }: Format): Uint32Array {
  const last = 2 ** depth - 1;
  return Uint32Array.from({ length: last + 1 }, (_, value) => {
    if (colorType === GRAY) {
      const isKey = transparency && (transparency[1] & last) === value;
      return ((value * 255) / last) * 0x010101 + (isKey ? 0 : BLACK);
    }
    const at = 3 * value;
    if (at + 3 > palette.length) return BLACK;
    return toPixel([palette[at], palette[at + 1], palette[at + 2], transparency?.[value] ?? 255]);
  });
}

/** For each value of a byte, all the pixels that it holds. */
function byteTable(format: Format, gray: boolean): Uint8Array | Uint32Array {
  const { depth } = format;
  const colors = sampleColors(format);
  const table = new (gray ? Uint8Array : Uint32Array)((256 * 8) / depth);
  for (let byte = 0, i = 0; byte < 256; byte++) {
    for (let shift = 8 - depth; shift >= 0; shift -= depth) table[i++] = colors[(byte >> shift) % colors.length];
  }
  return table;
}

/** Makes one row. `low` has the low bytes of 16-bit samples, where a transparent colour needs them, or is `high`. */
export type Expansion = (to: number, high: number, low: number, width: number) => void;

/** Gives nothing if the unfiltered rows are already what is wanted. */
export function createExpansion({ arena, kernels }: Workspace, format: Format, gray: boolean): Expansion | undefined {
  const { colorType, depth, transparency } = format;
  if (colorType === INDEXED || depth < 8) {
    const table = byteTable(format, gray);
    const pointer = arena.copyOf(table);
    return (to, from, _, width) =>
      kernels.lookUpPngRow(to, from, rowBytes(format, width), pointer, table.byteLength / 256);
  }
  if (gray) return (to, from, _, width) => kernels.narrowPngRow(to, from, width);
  if (!transparency) return;
  const channels = CHANNELS[transparency.length / 2];
  const key = (byte: number) => toPixel([...channels.map((channel) => transparency[2 * channel + byte]), 255]);
  const [highKey, lowKey] = [key(depth === 16 ? 0 : 1), key(1)];
  return (to, high, low, width) => kernels.keyPngRow(to, high, low, width, highKey, lowKey);
}
