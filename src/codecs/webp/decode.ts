import { reportDamage, type Workspace } from "../../image/workspace.ts";
import { Canvas } from "../animation/canvas.ts";
import type { Decoding, Need } from "../codec.ts";
import { decodeLossless } from "./lossless/decode.ts";
import { decodeLossy } from "./lossy/index.ts";
import { withAlpha } from "./read-alpha.ts";
import type { Coded, Webp } from "./read-file.ts";

function decodeCoded(workspace: Workspace, { lossless, payload, alphaPayload }: Coded, planar: boolean): Decoding {
  if (lossless) return decodeLossless(workspace, payload);
  const { picture, run } = decodeLossy(workspace, payload, planar && !alphaPayload ? "ycc420" : "rgba");
  return { picture: alphaPayload ? withAlpha(picture, alphaPayload) : picture, run };
}

export function decodeWebp(workspace: Workspace, file: Webp, alpha: boolean, need: Need): Decoding {
  if (file.truncated) reportDamage(workspace, "truncated", "This WebP is cut short.");
  const halfChromaIsEnough = Math.max(need.chromaDensity.x, need.chromaDensity.y) <= 0.5;
  if (file.plays === undefined) return decodeCoded(workspace, file.frames[0], halfChromaIsEnough);

  const frames = file.frames.slice(0, need.frames);
  const canvas = new Canvas(workspace, { ...file, alpha }, frames);
  async function run(): Promise<void> {
    for (const frame of frames) {
      await canvas.begin(frame);
      // No later step runs until `show`, so only this frame's decoder is freed.
      await workspace.arena.borrow(() => {
        const decoding = decodeCoded(workspace, frame, false);
        decoding.picture.listen(([band]) => canvas.draw(band));
        return decoding.run();
      });
      await canvas.show();
    }
  }
  return { picture: canvas.picture, run };
}
