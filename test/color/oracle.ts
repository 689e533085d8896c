// Takes the same samples and profile through our conversion and through sharp's, which is Little CMS.
import sharp from "sharp";
import { concat } from "../../src/image/bytes.ts";
import { writeTiff } from "../../src/image/exif/tiff.ts";
import { readProfile, toSrgb } from "../../src/image/icc/index.ts";
import { toLayout } from "../../src/image/layout.ts";
import { Picture } from "../../src/image/picture.ts";
import { gatherPixels } from "../../src/image/pixels.ts";
import { random, toRgba } from "../support/pictures.ts";

const WIDTH = 67;
const HEIGHT = 70;

/** Interleaved samples: every corner of the space, then a ramp of equal channels, then noise. */
export function samples(channels, width = WIDTH, height = HEIGHT) {
  const next = random(7);
  const data = Uint8Array.from({ length: width * height * channels }, (_, i) => {
    const pixel = Math.floor(i / channels);
    if (pixel < 16) return ((pixel >> (i % channels)) & 1) * 255;
    return pixel < 16 + 256 ? pixel - 16 : next() * 256;
  });
  return { data, width, height, channels };
}

/** Streams interleaved samples as the planes of a layout. */
export function streamPlanes(workspace, { data, width, height, channels }, layout) {
  const picture = new Picture(workspace, { width, height, layout, alpha: false, frames: 1 });
  const stripAt = picture.frameBuffer();
  for (const [plane, { pointer, stride }] of stripAt(0).entries()) {
    const bytes = workspace.arena.bytes(pointer, stride * height);
    for (let i = 0; i < width * height; i++)
      bytes[Math.floor(i / width) * stride + (i % width)] = data[i * channels + plane];
  }
  return { picture, run: () => picture.pushFrame(stripAt) };
}

/** CMYK is given as amounts of ink, and inverted here as Adobe stores it. */
export async function convertedByUs(workspace, input, icc, layout = [0, "gray", 0, "rgb", "cmyk"][input.channels]) {
  const data = layout === "cmyk" ? input.data.map((ink) => 255 - ink) : input.data;
  const { picture, run } = streamPlanes(workspace, { ...input, data }, layout);
  const output = gatherPixels(toLayout(toSrgb(picture, readProfile(icc, { orientation: 1 })), "rgba"));
  await run();
  return output;
}

export async function convertedBySharp({ data, width, height, channels }, icc) {
  const numbers = (type, Type, values) => ({ type, bytes: new Uint8Array(Type.from(values).buffer) });
  const shorts = (...values) => numbers(3, Uint16Array, values);
  const long = (value) => numbers(4, Uint32Array, [value]);
  const head = (start) => {
    const fields = new Map([
      [256, long(width)],
      [257, long(height)],
      [258, shorts(...Array(channels).fill(8))],
      [262, shorts([0, 1, 0, 2, 5][channels])],
      [273, long(start)],
      [277, shorts(channels)],
      [279, long(data.length)],
      [34675, { type: 7, bytes: icc }],
    ]);
    return writeTiff(fields, true);
  };
  return (await toRgba(sharp(concat([head(head(0).length), data])))).data;
}
