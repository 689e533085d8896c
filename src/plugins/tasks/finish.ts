// Takes what a library decoded to the 8-bit pixels, with straight alpha, that the file's header promised.
import type { HeifHeader } from "../../codecs/heif/header.ts";
import type { JxlSamples } from "../../codecs/jxl/samples.ts";
import { linearToSrgb, srgbToLinear } from "../../image/icc/stages.ts";
import type { Pixels, Size } from "../../image/shape.ts";
import { createToneMapper, isHdr } from "./tone-map.ts";

/** RGBA. */
export interface Samples extends Size {
  readonly data: Uint8Array | Uint8ClampedArray | Uint16Array;
  /** In samples. */
  readonly stride: number;
  readonly depth: number;
  readonly premultiplied?: boolean;
}

/** The transfer characteristic of linear light, in ITU-T H.273. */
const LINEAR = 8;

/** Both arguments run from 0 to 1. */
type Divide = (color: number, alpha: number) => number;

const divideCoded: Divide = (color, alpha) => color / alpha;
const divideLight: Divide = (color, alpha) => linearToSrgb(srgbToLinear(color) / alpha);

function unpremultiply({ buffer }: Pixels["data"], divide: Divide): void {
  const data = new Uint8ClampedArray(buffer);
  for (let i = 0; i < data.length; i += 4) {
    const alpha = data[i + 3] / 255;
    if (alpha === 0 || alpha === 1) continue;
    for (let channel = i; channel < i + 3; channel++) data[channel] = 255 * divide(data[channel] / 255, alpha);
  }
}

/** The library has converted to sRGB already, even where it was linear light that was multiplied. */
export function finishJxl({ data, width, height }: Pixels, { premultipliedAt, transfer }: JxlSamples): Pixels {
  if (premultipliedAt) unpremultiply(data, transfer === LINEAR ? divideLight : divideCoded);
  return { data, width, height };
}

export function finishHeif(samples: Samples, header: HeifHeader): Pixels {
  const { coded, aperture, cicp, peak } = header;
  if (samples.width !== coded.width || samples.height !== coded.height) {
    throw new Error(`It is ${samples.width}x${samples.height}, but its header says ${coded.width}x${coded.height}.`);
  }
  const { left, top, width, height } = aperture;
  const data = new Uint8Array(width * height * 4);
  const toneMap = cicp && isHdr(cicp.transfer) ? createToneMapper(cicp.transfer, samples.depth, peak) : undefined;
  for (let y = 0; y < height; y++) {
    const start = (top + y) * samples.stride + left * 4;
    const row = samples.data.subarray(start, start + width * 4);
    if (toneMap) toneMap(data.subarray(y * width * 4), row);
    else data.set(row, y * width * 4);
  }
  if (samples.premultiplied) unpremultiply(data, divideCoded);
  return { data, width, height };
}
