// Runs the JPEG encoder on planes, below the pipeline.
import { encoder } from "../../../src/codecs/jpeg/encode/index.ts";
import { Picture } from "../../../src/image/picture.ts";
import { random } from "../../support/pictures.ts";
import { createWorkspace } from "../../support/workspace.ts";

export const workspace = await createWorkspace();

/** Encodes the samples that `sampleAt(x, y, plane)` gives. Whatever lies round them in a strip is noise. */
export async function encodePlanes({ width, height, layout }, sampleAt, options = {}) {
  const { arena } = workspace;
  arena.release();
  const picture = new Picture(workspace, { width, height, layout, alpha: false, frames: 1 });
  const finish = encoder.encode(picture, { quality: 80, effort: 4, ...options });
  const stripAt = picture.stripBuffer();
  const noise = random(options.noiseSeed ?? 1);
  await picture.pushFrame((stripTop) => {
    const strip = stripAt(stripTop);
    strip.forEach(({ pointer, stride, top, rows }, plane) => {
      const band = new Uint8ClampedArray(stride * rows).map((_, i) =>
        i % stride < picture.planes[plane].width
          ? sampleAt(i % stride, top + Math.floor(i / stride), plane)
          : noise() * 255,
      );
      arena.bytes(pointer, band.length).set(band);
    });
    return strip;
  });
  return finish();
}
