// Takes what a library decoded to the 8-bit pixels, with straight alpha, that the file's header promised.
import type { HeifHeader } from "../../codecs/heif/header.ts";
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

function unpremultiply({ buffer }: Pixels["data"]): void {
  const data = new Uint8ClampedArray(buffer);
  for (let i = 0; i < data.length; i += 4) {
    const alpha = data[i + 3] / 255;
    if (alpha === 0 || alpha === 1) continue;
    for (let channel = i; channel < i + 3; channel++) data[channel] /= alpha;
  }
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
  if (samples.premultiplied) unpremultiply(data);
  return { data, width, height };
}
