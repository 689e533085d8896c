import { type Picture, STRIP_ROWS } from "../picture.ts";
import { type Axes, PlaneResampler, tapsOf } from "./plane-resampler.ts";

/** The tallest band that a decoder gives. */
const BAND_ROWS = 32;

function createResamplers(source: Picture, axes: readonly Axes[]): PlaneResampler[] {
  const { alpha, densities } = source.shape;
  // Planes finish a strip at different times, and one that is ahead holds its input until the others catch up.
  const reaches = axes.map(({ down }, plane) => (tapsOf(down) + 2) / source.planes[plane].density.y);
  const lag = axes.length > 1 ? Math.max(...reaches) : 0;
  return source.planes.map(({ density, bytesPerSample }, plane) => {
    const backlog = Math.ceil(lag * density.y) + (densities ? BAND_ROWS : STRIP_ROWS);
    return new PlaneResampler(source.workspace, { ...axes[plane], sampleBytes: bytesPerSample, alpha, backlog });
  });
}

/** Resamples each plane of `source` along its axes, and keeps the planes in step in `output`, which it returns. */
export function streamResampled(source: Picture, axes: readonly Axes[], output: Picture): Picture {
  const planes = createResamplers(source, axes);
  const stripAt = output.stripBuffer();
  let strip = stripAt(0);
  let finished = false;
  source.listen(async (input) => {
    if (input[0].top === 0) finished = false;
    if (finished) return;
    for (const [index, plane] of planes.entries()) plane.feed(input[index]);
    while (!finished && planes.map((plane, index) => plane.drain(strip[index])).every(Boolean)) {
      await output.push(strip);
      finished = output.endsFrame(strip);
      strip = stripAt(finished ? 0 : strip[0].top + STRIP_ROWS);
    }
    if (finished) for (const plane of planes) plane.rewind();
  });
  return output;
}
