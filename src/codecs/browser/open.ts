// Reads the headers of the formats that some browser decodes, so that limits are checked before it is asked to.
import { PixmillError } from "../../errors/pixmill-error.ts";
import { dataView } from "../../image/bytes.ts";
import { readExif } from "../../image/exif/index.ts";
import { Directory } from "../../image/exif/tiff.ts";
import type { Limits } from "../../image/limits.ts";
import { fromExif, orientSize } from "../../image/orientation.ts";
import { identify, refuseForeign } from "../foreign.ts";
import { readHeifHeader } from "../heif/header.ts";
import { readJxlHeader } from "../jxl/header.ts";
import type { PluginHeader } from "../plugin.ts";
import type { Opened } from "../plugin-link.ts";

/** The browser's own planes, its bitmap, and our copy. */
const MEMORY_PER_PIXEL = 12;
const [TIFF_WIDTH, TIFF_HEIGHT, TIFF_EXTRA_SAMPLES] = [256, 257, 338];
const BMP_CORE_HEADER = 12;
const BMP_ALPHA_MASK = { end: 56, at: 66 };

function readBmpHeader(bytes: Uint8Array): PluginHeader {
  const view = dataView(bytes);
  const length = view.getUint32(14, true);
  if (length === BMP_CORE_HEADER) {
    return { width: view.getUint16(18, true), height: view.getUint16(20, true), alpha: false };
  }
  const alpha = length >= BMP_ALPHA_MASK.end && view.getUint32(BMP_ALPHA_MASK.at, true) !== 0;
  // Browsers take the fourth byte of a plain 32-bit pixel for alpha, unless all are 0. Run-length codes can skip pixels.
  const [depth, compression] = [view.getUint16(28, true), view.getUint32(30, true)];
  const mayHide = (depth === 32 && compression === 0) || compression === 1 || compression === 2;
  return { width: view.getInt32(18, true), height: Math.abs(view.getInt32(22, true)), alpha: alpha || mayHide };
}

function readTiffHeader(bytes: Uint8Array): PluginHeader {
  const main = Directory.first(bytes);
  const [width = 0, height = 0] = [main.number(TIFF_WIDTH), main.number(TIFF_HEIGHT)];
  return { width, height, alpha: !!main.field(TIFF_EXTRA_SAMPLES), orientation: readExif(bytes).orientation };
}

const READERS: Record<string, (bytes: Uint8Array, limits: Limits) => PluginHeader> = {
  avif: readHeifHeader,
  heic: readHeifHeader,
  jxl: readJxlHeader,
  bmp: readBmpHeader,
  tiff: readTiffHeader,
};

export function openForBrowser(bytes: Uint8Array, limits: Limits): Opened {
  const { format = "", what, advice } = identify(bytes);
  if (!READERS[format]) refuseForeign(bytes);
  let stored: PluginHeader;
  try {
    stored = READERS[format](bytes, limits);
    if (!(stored.width > 0 && stored.height > 0)) throw new RangeError("It has no size.");
  } catch (cause) {
    if (cause instanceof PixmillError) throw cause;
    throw new PixmillError("corrupt", `This is ${what} with a damaged header.`, { cause });
  }
  // The browser applies the orientation and the profile itself.
  const { width, height, alpha, exif, animated, frames, orientation = 1 } = stored;
  const size = orientSize({ width, height }, fromExif(orientation));
  const header = { ...size, alpha, exif, animated, frames, memory: width * height * MEMORY_PER_PIXEL };
  const refusal = `This is ${what} that is damaged, or that this browser cannot decode. ${advice}`;
  return { format, type: `image/${format}`, header, refusal };
}
