// The ways from one frame of pixels to its chunks' data.
import { concat } from "../../image/bytes.ts";
import { toLayout } from "../../image/layout.ts";
import { type Picture, STRIP_ROWS } from "../../image/picture.ts";
import type { Size } from "../../image/shape.ts";
import { roundUp, SLACK } from "../../wasm/arena.ts";
import type { Encoding } from "../codec.ts";
import { LosslessEncoder } from "./lossless/encoder.ts";
import { writeLosslessHeader } from "./lossless/header.ts";
import { encodeLossy } from "./lossy/index.ts";
import { LOSSLESS_ALPHA } from "./read-alpha.ts";
import type { Coded } from "./read-file.ts";

type Finish = () => Promise<Coded>;

const sizeOf = ({ shape: { width, height } }: Picture): Size => ({ width, height });

/** Listens to a picture of one frame, in the layout that the encoder asked for. */
export function encodeFrame(picture: Picture, encoding: Encoding): Finish {
  if (encoding.lossless) return encodeLossless(picture, encoding);
  return picture.shape.alpha ? encodeTranslucent(picture, encoding) : encodeOpaque(picture, encoding);
}

/** Gives the function that tells whether any pixel so far was less than opaque. */
function watchAlpha(picture: Picture): () => boolean {
  let found = false;
  picture.listen(([{ pointer, stride, rows }]) => {
    found ||= picture.shape.alpha && picture.workspace.kernels.hasAlpha(pointer, stride, picture.shape.width, rows);
  });
  return () => found;
}

function encodeLossless(picture: Picture, { effort }: Encoding): Finish {
  const { workspace } = picture;
  const size = sizeOf(picture);
  const rowBytes = size.width * 4;
  const encoder = new LosslessEncoder(workspace, size, effort);
  const hasAlpha = watchAlpha(picture);
  picture.listen(([{ pointer, stride, top, rows }]) =>
    workspace.kernels.swapRedAndBlue(encoder.pixels + top * rowBytes, rowBytes, pointer, stride, size.width, rows, 0),
  );
  return async () => {
    const header = { ...size, alpha: hasAlpha() };
    return { ...header, lossless: true, payload: concat([writeLosslessHeader(header), await encoder.encode()]) };
  };
}

function encodeOpaque(picture: Picture, encoding: Encoding): Finish {
  const finish = encodeLossy(toLayout(picture, "ycc420"), encoding);
  return async () => ({ ...sizeOf(picture), lossless: false, alpha: false, payload: await finish() });
}

/** Alpha is always exact, and is left out if it turns out to be all opaque. */
function encodeTranslucent(picture: Picture, encoding: Encoding): Finish {
  const { workspace } = picture;
  const size = sizeOf(picture);
  const encoder = new LosslessEncoder(workspace, size, encoding.effort);
  const hasAlpha = watchAlpha(picture);
  picture.listen(([{ pointer, stride, top, rows }]) =>
    workspace.kernels.alphaAsGray(encoder.pixels + top * size.width * 4, pointer, stride, size.width, rows),
  );
  const finish = encodeOpaque(withHiddenColorFilled(picture), encoding);
  return async () => {
    const coded = await finish();
    return hasAlpha()
      ? { ...coded, alpha: true, alphaPayload: concat([[LOSSLESS_ALPHA], await encoder.encode()]) }
      : coded;
  };
}

/** Filling looks one row up and one down, so each strip is held until the next has come. */
function withHiddenColorFilled(source: Picture): Picture {
  const { arena, kernels } = source.workspace;
  const { width, height } = source.shape;
  const output = source.derive();
  const stride = roundUp(width * 4 + SLACK, 16);
  const held = arena.allocate(stride * (STRIP_ROWS + 2)) + stride;
  const copy = (to: number, from: number, fromStride: number, rows: number) =>
    kernels.copyRows(held + to * stride, stride, from, fromStride, width * 4, rows);
  let color = 0;

  async function release(top: number): Promise<void> {
    const rows = Math.min(STRIP_ROWS, height - top);
    color = kernels.fillHiddenColor(held - top * stride, stride, width, height, top, rows, color);
    await output.push([{ pointer: held, stride, top, rows }]);
    copy(-1, held + (rows - 1) * stride, stride, 1);
  }

  source.listen(async (strip) => {
    const [band] = strip;
    if (band.top > 0) {
      copy(STRIP_ROWS, band.pointer, band.stride, 1);
      await release(band.top - STRIP_ROWS);
    }
    copy(0, band.pointer, band.stride, band.rows);
    if (source.endsFrame(strip)) await release(band.top);
  });
  return output;
}
