import type { Picture } from "./picture.ts";

/** A round of refining costs about as much as this many pixels. */
const ROUND_WORK = 250_000;
/** Dithering a pixel costs this many. */
const DITHER_WORK = 4;

/** A still RGBA picture with at most so many colours, dithered. It is held whole, and pushed after its last strip. */
export function quantize(source: Picture, colors: number, effort: number): Picture {
  const { workspace } = source;
  const { kernels } = workspace;
  const { width, height } = source.shape;
  const output = source.derive();
  const stripAt = output.frameBuffer();
  const quantizer = kernels.createQuantizer(width, height);

  output.listen(([{ rows }]) => workspace.worked(width * rows * DITHER_WORK));
  source.listen(async (strip) => {
    const [{ pointer, stride, top, rows }] = strip;
    const [held] = stripAt(top);
    kernels.copyRows(held.pointer, held.stride, pointer, stride, width * 4, rows);
    kernels.countShades(quantizer, pointer, stride, rows);
    if (!source.endsFrame(strip)) return;

    const rounds = kernels.divideShades(quantizer, colors) ? 1 + effort : 0;
    for (let round = 0; round < rounds; round++) {
      await workspace.worked(ROUND_WORK);
      kernels.refinePalette(quantizer);
    }
    kernels.settlePalette(quantizer);
    await output.pushFrame((first) => {
      const [band] = stripAt(first);
      kernels.ditherRows(quantizer, band.pointer, band.stride, band.rows);
      return [band];
    });
  });
  return output;
}
