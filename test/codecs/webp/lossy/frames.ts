// VP8 payloads on their own: in and out of the kernels, and in and out of the plainest WebP file.
import sharp from "sharp";
import { decodeLossy, encodeLossy } from "../../../../src/codecs/webp/lossy/index.ts";
import { toLayout } from "../../../../src/image/layout.ts";
import { gatherPixels, streamPixels } from "../../../../src/image/pixels.ts";
import { fromRgba, toRgba } from "../../../support/pictures.ts";
import { createWorkspace } from "../../../support/workspace.ts";

export function toFile(payload) {
  const file = Buffer.alloc(20 + payload.length + (payload.length % 2));
  file.write("RIFF....WEBPVP8 ");
  file.writeUInt32LE(file.length - 8, 4);
  file.writeUInt32LE(payload.length, 16);
  file.set(payload, 20);
  return file;
}

export async function encodeWithSharp(pixels, options = {}) {
  const file = await fromRgba(pixels).removeAlpha().webp(options).toBuffer();
  return file.subarray(20, 20 + file.readUInt32LE(16));
}

export const decodeWithSharp = (payload) => toRgba(sharp(toFile(payload)));

export async function decode(payload, { layout = "rgba", workspace = undefined } = {}) {
  const { picture, run } = decodeLossy(workspace ?? (await createWorkspace()), payload, layout);
  const data = gatherPixels(toLayout(picture, "rgba"));
  await run();
  return { data, width: picture.shape.width, height: picture.shape.height };
}

export async function encode(pixels, { quality = 80, effort = 4 } = {}) {
  const { picture, run } = streamPixels(await createWorkspace(), pixels, false);
  const finish = encodeLossy(toLayout(picture, "ycc420"), { quality, effort });
  await run();
  return finish();
}
