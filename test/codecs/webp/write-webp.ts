import { webp } from "../../../src/codecs/webp/index.ts";
import { toLayout } from "../../../src/image/layout.ts";
import { Picture } from "../../../src/image/picture.ts";
import { createWorkspace } from "../../support/workspace.ts";

/** Encodes RGBA frames that lie one under another. */
export async function toWebp({ data, width, height }, options = {}, limits = {}) {
  const workspace = await createWorkspace({ limits });
  const frames = data.length / (width * height * 4);
  const animation = frames > 1 ? { durations: Array(frames).fill(50), plays: 0 } : undefined;
  const encoding = { quality: 80, effort: 4, lossless: true, subsampling: "4:2:0" as const, animation, ...options };
  const picture = new Picture(workspace, { width, height, layout: "rgba", alpha: true, frames });
  const finish = webp.encoder.encode(toLayout(picture, webp.encoder.layout(picture.shape, encoding)), encoding);
  const stripAt = picture.stripBuffer();
  const stride = width * 4;
  for (let frame = 0; frame < frames; frame++) {
    await picture.pushFrame((top) => {
      const [{ pointer, rows }] = stripAt(top);
      const start = (frame * height + top) * stride;
      workspace.arena.bytes(pointer, rows * stride).set(data.subarray(start, start + rows * stride));
      return [{ pointer, stride, top, rows }];
    });
  }
  return finish();
}
