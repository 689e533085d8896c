import sharp from "sharp";
import { HAS, littleEndian, readChunks } from "../../src/codecs/webp/chunks.ts";
import { writeLosslessHeader } from "../../src/codecs/webp/lossless/header.ts";
import { readLossySize } from "../../src/codecs/webp/lossy/index.ts";
import { randomFrame } from "../../test/codecs/webp/lossy/random-frame.ts";
import { fileCase } from "../decoder-case.ts";
import type { Dice } from "../dice.ts";
import { imageCase } from "../image-case.ts";
import { mutateBytes, mutateParts, side, withNumber } from "../mutate.ts";
import { anyImage, anyPixels, described } from "../seeds.ts";
import { BARE } from "../steps.ts";
import { losslessStream } from "./lossless-stream.ts";

const FRAME_FIELD_BYTES = 16;

/** A frame of an animation has chunks of its own, after its fields. */
const toParts = (bytes: Buffer) =>
  [...readChunks(bytes)].map(({ name, data }) =>
    name === "ANMF"
      ? { name, data: data.subarray(0, FRAME_FIELD_BYTES), inner: toParts(data.subarray(FRAME_FIELD_BYTES)) }
      : { name, data },
  );

function toBytes({ name, data, inner = [] }): Buffer {
  const pieces = [data, ...inner.map(toBytes)];
  const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
  const head = Buffer.from(`${name}....`, "latin1");
  head.writeUInt32LE(length, 4);
  return Buffer.concat([head, ...pieces], 8 + length + (length % 2));
}

export const toFile = (inner) => toBytes({ name: "RIFF", data: Buffer.from("WEBP"), inner });

function changeData(dice: Dice, { name, data }): Buffer {
  if (dice.chance(0.75)) return mutateBytes(dice, data);
  if (name === "VP8 ") return withNumber(data, dice.pick([6, 8]), 2, side(dice), true);
  if (name === "VP8L") return withNumber(data, 1, 4, (side(dice) - 1) | (dice.small(70) << 14) | (1 << 28), true);
  if (name === "ALPH") return withNumber(data, 0, 1, dice.below(16));
  return mutateBytes(dice, data);
}

function change(dice: Dice, part) {
  if (!part.inner) return { ...part, data: changeData(dice, part) };
  if (dice.chance(0.7))
    return { ...part, inner: mutateParts(dice, part.inner, part.inner, (own) => change(dice, own)) };
  return { ...part, data: withNumber(part.data, dice.pick([0, 3, 15]), 1, dice.small(8)) };
}

const canvas = (flags: number, { width, height }) => ({
  name: "VP8X",
  data: Buffer.of(flags, 0, 0, 0, ...littleEndian(3, width - 1, height - 1)),
});

function lossless(dice: Dice, width = 1 + dice.below(40), height = 1 + dice.below(40)) {
  const header = Buffer.from(writeLosslessHeader({ width, height, alpha: dice.chance(0.7) }));
  return [{ name: "VP8L", data: Buffer.concat([header, losslessStream(dice, { width, height })]) }];
}

function withAnyAlpha(dice: Dice, lossy) {
  const size = readLossySize(lossy.data);
  const method = dice.below(2);
  const plane = method ? losslessStream(dice, size) : dice.noise(size.width * size.height);
  return [
    canvas(HAS.alpha, size),
    { name: "ALPH", data: Buffer.concat([Buffer.of(method + 4 * dice.below(4)), plane]) },
    lossy,
  ];
}

async function bySharp(dice: Dice, image, isLossless = dice.chance(0.3)) {
  const options = { lossless: isLossless, quality: 1 + dice.below(100), effort: dice.below(5), mixed: true };
  return toParts((await image.webp(options).toBuffer()).subarray(12));
}

function animation(dice: Dice) {
  const { data, width, height } = anyPixels(dice, 18, 54);
  return sharp(data, { raw: { width, height, channels: 4, pageHeight: 18 } });
}

export async function prepare(dice: Dice) {
  const opaque = await Promise.all(dice.times(20, () => bySharp(dice, anyImage(dice).removeAlpha(), false)));
  const short = [
    ...opaque,
    ...opaque.map(([lossy]) => withAnyAlpha(dice, lossy)),
    ...dice.times(80, () => lossless(dice)),
    ...(await Promise.all(dice.times(50, () => bySharp(dice, described(dice, anyImage(dice)))))),
    ...(await Promise.all(dice.times(12, () => bySharp(dice, animation(dice))))),
  ];
  // Many partitions, each of noise. The last is long enough to refill the decoder's window.
  const noise = dice.times(30, (seed) => [{ name: "VP8 ", data: Buffer.from(randomFrame(seed)) }]);
  const frame = withNumber(Buffer.from(randomFrame(3)), 6, 4, 0x01000100, true);
  noise.push([{ name: "VP8 ", data: Buffer.concat([frame, dice.noise(200_000)]) }]);
  // Over two million pixels, which slides the lossless window.
  const flat = sharp({ create: { width: 1500, height: 1600, channels: 3, background: "teal" } });
  const vast = await bySharp(
    dice,
    flat.composite([{ input: await anyImage(dice).png().toBuffer(), tile: true }]),
    true,
  );

  return (dice: Dice) => {
    const isVast = dice.chance(0.0003);
    const seed = isVast ? vast : dice.pick(dice.chance(0.02) ? noise : short);
    const file = toFile(mutateParts(dice, seed, dice.pick(short), (part) => change(dice, part)));
    return isVast ? imageCase(dice, file, [BARE], { roomy: true }) : fileCase(dice, file);
  };
}
