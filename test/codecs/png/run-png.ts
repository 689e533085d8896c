// Runs the PNG codec on its own.
import { png } from "../../../src/codecs/png/index.ts";
import { toLayout } from "../../../src/image/layout.ts";
import { streamPixels } from "../../../src/image/pixels.ts";
import { createWorkspace } from "../../support/workspace.ts";
import { decodeFrames } from "../animation/frames.ts";

const asRgba = {
  async open(bytes, limits) {
    const source = await png.open(bytes, limits);
    const decode = (workspace, need) => {
      const { picture, run } = source.decode(workspace, need);
      return { picture: toLayout(picture, "rgba"), run };
    };
    return { ...source, decode };
  },
};

export const decode = (bytes, options = {}) => decodeFrames(asRgba, bytes, options);

export async function encode(pixels, { alpha = true, layout = "rgba", ...settings } = {}) {
  const { picture, run } = streamPixels(await createWorkspace(), pixels, alpha);
  const finish = png.encoder.encode(toLayout(picture, layout), { effort: 4, ...settings });
  await run();
  return finish();
}

/** A quick comparison, for buffers too large to show. */
export const same = (a, b) => Buffer.compare(a, b) === 0;
