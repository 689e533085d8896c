import { toLayout } from "../../image/layout.ts";
import { reportDamage, type Workspace } from "../../image/workspace.ts";
import { Canvas } from "../animation/canvas.ts";
import type { Decoding } from "../codec.ts";
import { decodeLossless } from "./lossless/decode.ts";
import { decodeLossy } from "./lossy/index.ts";
import { withAlpha } from "./read-alpha.ts";
import type { Coded, Webp } from "./read-file.ts";

function decodeCoded(workspace: Workspace, { lossless, payload, alphaPayload }: Coded): Decoding {
  if (lossless) return decodeLossless(workspace, payload);
  const { picture, run } = decodeLossy(workspace, payload);
  return { picture: alphaPayload ? withAlpha(toLayout(picture, "rgba"), alphaPayload) : picture, run };
}

export function decodeWebp(workspace: Workspace, file: Webp, alpha: boolean, frameCount: number): Decoding {
  if (file.truncated) reportDamage(workspace, "truncated", "This WebP is cut short.");
  if (file.plays === undefined) return decodeCoded(workspace, file.frames[0]);

  const frames = file.frames.slice(0, frameCount);
  const canvas = new Canvas(workspace, { ...file, alpha }, frames);
  async function run(): Promise<void> {
    for (const frame of frames) {
      await canvas.begin(frame);
      // No later step runs until `show`, so only this frame's decoder lies past the mark.
      const mark = workspace.arena.used;
      const decoding = decodeCoded(workspace, frame);
      toLayout(decoding.picture, "rgba").listen(([band]) => canvas.draw(band));
      await decoding.run();
      workspace.arena.release(mark);
      await canvas.show();
    }
  }
  return { picture: canvas.picture, run };
}
