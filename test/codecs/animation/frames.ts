// Runs a codec on its own, and composites frames the plain way.
import { toLayout } from "../../../src/image/layout.ts";
import { gatherPixels } from "../../../src/image/pixels.ts";
import { createWorkspace } from "../../support/workspace.ts";

const FULL = { x: 1, y: 1 };

/** A file's header, and all its frames as RGBA, one under another. */
export async function decodeFrames(codec, bytes, { frames = undefined, chromaDensity = FULL, ...options } = {}) {
  const workspace = await createWorkspace(options);
  const source = await codec.open(bytes, workspace.limits);
  const { picture, run } = source.decode(workspace, {
    region: { left: 0, top: 0, width: source.width, height: source.height },
    density: FULL,
    chromaDensity,
    frames: frames ?? source.animation?.durations.length ?? 1,
  });
  const data = gatherPixels(toLayout(picture, "rgba"));
  await run();
  return { ...source, data, shape: picture.shape, warnings: [...workspace.warnings] };
}

function over(upper, lower) {
  if (upper[3] === 0) return lower;
  const weights = [upper[3], (lower[3] * (255 - upper[3])) / 255];
  const alpha = weights[0] + weights[1];
  return [...[0, 1, 2].map((i) => (upper[i] * weights[0] + lower[i] * weights[1]) / alpha), alpha];
}

/** Each frame has `colorAt(x, y)`, in its own coordinates. */
export function composite({ width, height }, frames) {
  let canvas = new Uint8ClampedArray(width * height * 4);
  const shown = frames.map((frame) => {
    const next = canvas.slice();
    for (let y = frame.top; y < Math.min(height, frame.top + frame.height); y++) {
      for (let x = frame.left; x < Math.min(width, frame.left + frame.width); x++) {
        const at = (y * width + x) * 4;
        const color = frame.colorAt(x - frame.left, y - frame.top);
        canvas.set(frame.blend ? over(color, canvas.slice(at, at + 4)) : color, at);
        if (frame.dispose !== "previous")
          next.set(frame.dispose === "none" ? canvas.slice(at, at + 4) : [0, 0, 0, 0], at);
      }
    }
    const pixels = Buffer.from(canvas);
    canvas = next;
    return pixels;
  });
  return Buffer.concat(shown);
}
