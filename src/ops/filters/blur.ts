import { number } from "../../errors/rules.ts";
import type { Picture } from "../../image/picture.ts";
import { resample } from "../../image/resample/index.ts";
import { gaussian } from "../../image/resample/kernels.ts";
import { type Axis, copyAxis } from "../../image/resample/plane-resampler.ts";
import { streamResampled } from "../../image/resample/stream.ts";
import { wholeOf } from "../../image/shape.ts";
import type { Operation } from "../operation.ts";

/** A narrower blur than this changes no pixel by half a level. */
const LEAST_SIGMA = 0.25;
/** From here on, a blur is cheaper by way of a smaller picture. */
const SHRINKING_SIGMA = 2;
/** The variance that shrinking with the linear kernel adds, in the smaller picture's pixels. */
const SHRINKING_VARIANCE = 1 / 6;
/** The smaller picture runs on past each edge by this many of its pixels, so that it is the true edge that repeats. */
const MARGIN = 2;

function gaussianAxis(length: number, sigma: number): Axis {
  return { ...copyAxis(length), kernel: gaussian(sigma) };
}

/** The way back from the smaller picture, along a side of this length. */
function enlargingAxis(outputs: number, sigma: number): Axis {
  const covered = Math.ceil(outputs / sigma);
  const scale = covered / outputs;
  const remaining = covered === 1 ? 1 : Math.sqrt((sigma * scale) ** 2 - SHRINKING_VARIANCE);
  return { kernel: gaussian(remaining), outputs, scale, first: 0, inputs: covered + 2 * MARGIN, offset: MARGIN };
}

/**
 * Blurs `rgba` or `gray`. A wide blur shrinks the picture until sigma is about one pixel, which removes only what
 * the blur would, and enlarges it again with the Gaussian as the kernel. So the cost does not grow with sigma.
 */
export function gaussianBlur(source: Picture, sigma: number): Picture {
  const { width, height } = source.shape;
  if (sigma < LEAST_SIGMA) return source;
  if (sigma < SHRINKING_SIGMA) {
    const axes = { across: gaussianAxis(width, sigma), down: gaussianAxis(height, sigma) };
    return streamResampled(source, [axes], source.derive());
  }

  const [across, down] = [enlargingAxis(width, sigma), enlargingAxis(height, sigma)];
  const size = { width: across.inputs, height: down.inputs };
  const region = {
    left: -MARGIN / across.scale,
    top: -MARGIN / down.scale,
    width: size.width / across.scale,
    height: size.height / down.scale,
  };
  const small = resample(source, { region, bounds: wholeOf(source.shape), size, kernel: "linear" });
  // The pass across is the dearer one, so it goes first, while there are few rows.
  const wide = streamResampled(small, [{ across, down: copyAxis(size.height) }], small.derive({ width }));
  return streamResampled(wide, [{ across: copyAxis(width), down }], source.derive());
}

export const blur: Operation<number> = {
  check: number(0, 10_000),
  filter: (picture, sigma, { toRgba }) =>
    gaussianBlur(picture.shape.layout === "gray" ? picture : toRgba(picture), sigma),
};
