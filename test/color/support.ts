import { gatherPixels, streamPixels } from "../../src/image/pixels.ts";
import { createWorkspace } from "../support/workspace.ts";

/** Takes RGBA pixels through one step, which gives RGBA. */
export async function through(pixels, step) {
  const workspace = await createWorkspace();
  const { picture, run } = streamPixels(workspace, pixels, true);
  const data = gatherPixels(step(picture));
  await run();
  return { data, warnings: [...workspace.warnings] };
}

/** Colours from all over the cube, its faces and its greys included. */
export function cube(levels = 18) {
  const level = (index) => Math.round(((index % levels) * 255) / (levels - 1));
  const colors = Array.from({ length: levels ** 3 }, (_, i) => [
    ...[i, Math.floor(i / levels), Math.floor(i / levels ** 2)].map(level),
    255,
  ]);
  return { data: Uint8Array.from(colors.flat()), width: levels, height: levels ** 2 };
}
