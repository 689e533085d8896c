import { FRACTION_BITS } from "../../../assembly/resize/constants.ts";
import { fields, integer, invalid, listOf, number, optional, rule } from "../../errors/rules.ts";
import { type Picture, rowOf, STRIP_ROWS } from "../../image/picture.ts";
import { roundUp } from "../../wasm/arena.ts";
import type { Operation } from "../operation.ts";

export interface ConvolveOptions {
  width: number;
  height: number;
  /** The weights, row by row, as they lie over the picture. The one at half the width and height is on the pixel. */
  kernel: ArrayLike<number>;
  /** What the weighted sum is divided by. The default is the sum of the weights, or 1 if that is 0. */
  scale?: number;
  /** Levels added afterwards. The default is 0. */
  offset?: number;
}

const LONGEST_SIDE = 63;
/** The most that the weights' sizes may add up to once scaled, so that they fit 16 bits and their sums 32. */
const LARGEST_GAIN = 500;

const checkWeights = listOf(rule<number>("a number", Number.isFinite));
const checkOptions = fields<ConvolveOptions>({
  width: integer(1, LONGEST_SIDE),
  height: integer(1, LONGEST_SIDE),
  kernel: (value, name) => checkWeights(ArrayBuffer.isView(value) ? [...(value as Float32Array)] : value, name),
  scale: optional(rule("a number other than 0", (value) => Number.isFinite(value) && value !== 0)),
  offset: optional(number(-255, 255)),
});

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const gainOf = (weights: number[]) => sum(weights.map(Math.abs));

function weightsOf({ kernel, scale }: ConvolveOptions): number[] {
  const given = Array.from(kernel);
  const cancels = Math.abs(sum(given)) <= 1e-6 * gainOf(given);
  return given.map((weight) => weight / (scale ?? (cancels ? 1 : sum(given))));
}

/** Rounds the running total, so that the sum stays what it was. The list is padded to an even length. */
function toFixedPoint(weights: number[], bits: number): Int16Array {
  const fixed = new Int16Array(roundUp(weights.length, 2));
  let total = 0;
  for (const [tap, weight] of weights.entries()) {
    const before = Math.round(total);
    total += weight * 2 ** bits;
    fixed[tap] = Math.round(total) - before;
  }
  return fixed;
}

function convolvePicture(source: Picture, options: ConvolveOptions): Picture {
  const { arena, kernels } = source.workspace;
  const { width, height, alpha } = source.shape;
  const { offset = 0 } = options;
  const weights = weightsOf(options);
  // A kernel that keeps a flat picture as it is blurs or sharpens, and so moves alpha too. Any other leaves it.
  const movesAlpha = alpha && offset === 0 && Math.abs(sum(weights) - 1) < 1e-6;
  const largestSum = gainOf(weights) * (movesAlpha ? 2 ** 15 : 255) + 255;
  const room = Math.min(32_000 / Math.max(...weights.map(Math.abs)), 2 ** 30 / largestSum);
  const bits = Math.max(Math.floor(Math.log2(room)), FRACTION_BITS);
  const fixed = toFixedPoint(weights, bits);

  const [margin, above] = [options.width >> 1, options.height >> 1];
  const below = options.height - 1 - above;
  const stride = (width + 2 * margin) * 4;
  const ring = arena.allocate(stride * Math.min(options.height, height));
  const pixelsOf = (y: number) => ring + (Math.max(0, Math.min(y, height - 1)) % options.height) * stride;
  const list = arena.allocate(fixed.length * 4);
  const settings = [arena.allocate(width * 8), list, arena.copyOf(fixed), fixed.length, width * 4, bits] as const;
  const output = source.derive();
  const stripAt = output.stripBuffer();

  async function writeRow(y: number) {
    const pointers = arena.view(Uint32Array, list, fixed.length);
    // The padding weighs nothing, but its row is read too.
    for (let tap = 0; tap < pointers.length; tap++) {
      pointers[tap] = pixelsOf(y - above + Math.floor(tap / options.width)) + (tap % options.width) * 4;
    }
    const row = y % STRIP_ROWS;
    const strip = stripAt(y - row);
    const to = rowOf(strip[0], row);
    if (movesAlpha) kernels.convolveTranslucent(to, ...settings);
    else kernels.convolveColors(to, ...settings, Math.round(offset * 2 ** bits), pixelsOf(y) + margin * 4);
    await source.workspace.worked((width * weights.length) / 8);
    if (row === strip[0].rows - 1) await output.push(strip);
  }

  source.listen(async ([band]) => {
    for (let y = band.top; y < band.top + band.rows; y++) {
      kernels.padPixels(pixelsOf(y), rowOf(band, y - band.top), width, margin);
      const last = y === height - 1 ? y : y - below;
      for (let ready = Math.max(y - below, 0); ready <= last; ready++) await writeRow(ready);
    }
  });
  return output;
}

export const convolve: Operation<ConvolveOptions> = {
  check(value, name) {
    const options = checkOptions(value, name);
    const { width, height, kernel } = options;
    if (kernel.length !== width * height)
      invalid(`${name}.kernel.length`, `width times height, ${width * height}`, kernel.length);
    const gain = gainOf(weightsOf(options));
    if (!(gain <= LARGEST_GAIN))
      invalid(`The sizes of ${name}'s scaled weights, added up,`, `at most ${LARGEST_GAIN}`, gain);
    return options;
  },
  filter: (picture, options, { toRgba }) => convolvePicture(toRgba(picture), options),
};
