// Codes each frame as it ends, and only the rectangle in which it differs from the one before.
import { Picture, STRIP_ROWS, type Strip } from "../../image/picture.ts";
import type { Region } from "../../image/shape.ts";
import type { Encoding } from "../codec.ts";
import { encodeFrame } from "./frame-coders.ts";
import type { Coded, WebpFrame } from "./read-file.ts";

type Frame = (top: number) => Strip;

const BOUNDS = 6;
/** Where more of a rectangle than this has changed, the holes that blending leaves cost more than they save. */
const MOST_CHANGED_TO_BLEND = 0.75;
/** About what one frame's encoder holds: pixels, tokens and hash chains. */
const ENCODER_BYTES_A_PIXEL = 14;
/** Setting that encoder up takes about as long as this many pixels, however small the frame. */
const FRAME_WORK = 20_000;

/** Listens to an RGBA picture, and returns the list that its frames will be added to. */
export function encodeAnimation(picture: Picture, encoding: Encoding, durations: readonly number[]): WebpFrame[] {
  const { workspace, shape } = picture;
  const { arena, kernels } = workspace;
  const { width, height } = shape;
  const frames: WebpFrame[] = [];
  const bounds = arena.allocate(BOUNDS * 4);
  let current: Frame = picture.frameBuffer();
  let previous: Frame = picture.frameBuffer();
  // Each frame's encoder is made when the frame ends. Until the first, a charge puts it in the plan's cost.
  const encoderBytes = width * height * ENCODER_BYTES_A_PIXEL;
  arena.charge(encoderBytes);
  const [{ stride }] = current(0);
  const placeOf = (frame: Frame, { left, top }: Region, row: number) =>
    frame(0)[0].pointer + (top + row) * stride + left * 4;

  /** A frame's corner must be even. One with no change still needs a pixel, to keep its place and time. */
  function readChanges(): { region: Region; blend: boolean } {
    if (frames.length === 0) return { region: { left: 0, top: 0, width, height }, blend: false };
    const [first, highest, last, lowest, isSeeThrough, count] = arena.view(Int32Array, bounds, BOUNDS);
    const [left, top] = first > last ? [0, 0] : [first & ~1, highest & ~1];
    const region = { left, top, width: last + 1 - left, height: lowest + 1 - top };
    return { region, blend: !isSeeThrough && count <= region.width * region.height * MOST_CHANGED_TO_BLEND };
  }

  async function encodeRegion(region: Region, blend: boolean): Promise<Coded> {
    const size = { width: region.width, height: region.height };
    const patch = new Picture(workspace, { ...shape, ...size, alpha: shape.alpha || blend, frames: 1 });
    const finish = encodeFrame(patch, encoding);
    await patch.pushFrame((top) => {
      const rows = Math.min(STRIP_ROWS, region.height - top);
      const [pixels, old] = [placeOf(current, region, top), placeOf(previous, region, top)];
      if (blend) kernels.isolateChanges(old, pixels, stride, region.width, rows, !encoding.lossless);
      return [{ pointer: blend ? old : pixels, stride, top, rows }];
    });
    return finish();
  }

  picture.listen(async (strip) => {
    const [{ pointer, stride: fromStride, top, rows }] = strip;
    const to = current(top)[0].pointer;
    if (top === 0) arena.view(Int32Array, bounds, BOUNDS).set([width, height, 0, 0, 0, 0]);
    kernels.copyRows(to, stride, pointer, fromStride, width * 4, rows);
    kernels.findChanges(bounds, to, previous(top)[0].pointer, stride, width, top, rows);
    if (!picture.endsFrame(strip)) return;

    if (frames.length === 0) arena.charge(-encoderBytes);
    const { region, blend } = readChanges();
    // No other step runs meanwhile, so only this frame's encoder is freed.
    const coded = await arena.borrow(() => encodeRegion(region, blend));
    arena.charge(coded.payload.length + (coded.alphaPayload?.length ?? 0));
    frames.push({ ...coded, ...region, blend, dispose: "none", duration: durations[frames.length] });
    [current, previous] = [previous, current];
    await workspace.worked(FRAME_WORK);
  });
  return frames;
}
