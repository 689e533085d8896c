import { type Band, Picture } from "../../image/picture.ts";
import { reportDamage, type Workspace } from "../../image/workspace.ts";
import { Canvas } from "../animation/canvas.ts";
import { contains } from "../animation/frame.ts";
import type { Decoding } from "../codec.ts";
import { GRAY, GRAY_ALPHA } from "./format.ts";
import { RowReader } from "./row-reader.ts";
import type { Png, PngFrame } from "./structure.ts";

/** Adam7: each pass's first column and row, and the steps between its columns and its rows (PNG, 8.2). */
const PASSES = [
  [0, 0, 8, 8],
  [4, 0, 8, 8],
  [0, 4, 4, 8],
  [2, 0, 4, 4],
  [0, 2, 2, 4],
  [1, 0, 2, 2],
  [0, 1, 1, 2],
];

type Take = (band: Band, present: number) => Promise<void> | void;

/** Gives the function that hands over a frame in strips. An interlaced one is held whole until its last pass. */
function createFrameReader(picture: Picture, png: Png): (frame: PngFrame, take: Take) => Promise<void> {
  const { workspace } = picture;
  const [{ bytesPerSample }] = picture.planes;
  const reader = new RowReader(workspace, png.format, png, bytesPerSample === 1);
  const stripAt = png.interlaced ? picture.frameBuffer() : undefined;

  async function gatherPasses({ width, height }: PngFrame, whole: Band): Promise<void> {
    for (const [left, top, across, down] of PASSES) {
      if (left >= width) continue;
      const pass = { width: Math.ceil((width - left) / across), height: Math.ceil((height - top) / down) };
      await reader.read(pass, (band, present) => {
        for (let row = 0; row < band.rows; row++) {
          const to = whole.pointer + (top + (band.top + row) * down) * whole.stride + left * bytesPerSample;
          const step = across * bytesPerSample;
          // A pixel that a damaged file lacks repeats the one from an earlier pass, to its left or above.
          const repeats = row >= present && left + top > 0;
          const from = repeats ? to - left * bytesPerSample - top * whole.stride : band.pointer + row * band.stride;
          workspace.kernels.scatterPngRow(to, step, from, repeats ? step : bytesPerSample, pass.width, bytesPerSample);
        }
        return workspace.worked(pass.width * band.rows);
      });
    }
  }

  return async (frame, take) => {
    reader.data.start(png.file, frame.data);
    if (stripAt) await gatherPasses(frame, stripAt(0)[0]);
    else await reader.read(frame, take);
    await reader.data.finish();
    for (let top = 0; stripAt && top < frame.height;) {
      const [band] = stripAt(top);
      await take(band, Math.min(band.rows, frame.height - top));
      top += band.rows;
    }
  };
}

export function decodePng(workspace: Workspace, png: Png, alpha: boolean, frameCount: number): Decoding {
  if (png.damage) reportDamage(workspace, png.damage.code, png.damage.message);
  const { width, height } = png;
  const frames = png.frames.slice(0, frameCount);
  const fromGray = png.format.colorType === GRAY || png.format.colorType === GRAY_ALPHA;

  if (frames.length === 1 && contains(frames[0], { left: 0, top: 0, width, height })) {
    const layout = png.format.colorType === GRAY && !alpha ? "gray" : "rgba";
    const picture = new Picture(workspace, { width, height, layout, alpha, fromGray, frames: 1 });
    const read = createFrameReader(picture, png);
    return { picture, run: () => read(frames[0], (band) => picture.push([band])) };
  }

  const canvas = new Canvas(workspace, { width, height, alpha, fromGray }, frames);
  const read = createFrameReader(canvas.picture, png);
  async function run(): Promise<void> {
    for (const frame of frames) {
      await canvas.begin(frame);
      await read(frame, (band, present) => {
        canvas.draw({ ...band, rows: present });
        return workspace.worked(frame.width * band.rows);
      });
      await canvas.show();
    }
  }
  return { picture: canvas.picture, run };
}
