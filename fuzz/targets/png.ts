import zlib from "node:zlib";
import { SIGNATURE, writeChunk } from "../../src/codecs/png/chunks.ts";
import { COLOR_TYPES, rowBytes } from "../../src/codecs/png/format.ts";
import { assemble, CHANNELS, chunk, chunksOf, scanlines, split, writeApng } from "../../test/codecs/png/write-png.ts";
import { fileCase } from "../decoder-case.ts";
import type { Dice } from "../dice.ts";
import { mutateBytes, mutateParts, side, withNumber } from "../mutate.ts";
import { anyImage, described } from "../seeds.ts";

const SEQUENCE_BYTES = 4;

const deflate = (dice: Dice, rows: Buffer) =>
  zlib.deflateSync(rows, {
    level: dice.below(10),
    strategy: dice.below(5),
    memLevel: 1 + dice.below(7),
    windowBits: rows.length > 9000 ? 15 : 10,
  });

/** Image data keeps the rows that it holds, so that those can be changed under a right checksum. */
const toParts = (file: Buffer) =>
  chunksOf(file).map(({ type, data }, _, all) => {
    const isWhole = type === "IDAT" && all.filter((other) => other.type === type).length === 1;
    return { type, data, rows: isWhole && zlib.inflateSync(data), written: writeChunk(type, data) };
  });

const toFile = (parts) =>
  Buffer.concat([
    Buffer.from(SIGNATURE, "latin1"),
    ...parts.map(({ type, data, written }) => written ?? chunk(type, data)),
  ]);

function anyFormat(dice: Dice) {
  const colorType = dice.pick([0, 2, 3, 4, 6]);
  return { colorType, depth: dice.pick(COLOR_TYPES[colorType].depths), interlaced: dice.chance(0.3) };
}

function change(dice: Dice, { type, data, rows }): Buffer {
  if (type === "IHDR" && dice.chance(0.9)) {
    const { colorType, depth, interlaced } = anyFormat(dice);
    return dice.oneOf(
      () => withNumber(data, dice.pick([0, 4]), 4, side(dice)),
      () => withNumber(data, 8, 2, depth * 256 + colorType),
      () => withNumber(data, 12, 1, Number(interlaced)),
    );
  }
  if (type === "fcTL" && dice.chance(0.7)) {
    if (dice.chance(0.3)) return withNumber(data, 24, 2, 256 * dice.below(3) + dice.below(2));
    return withNumber(data, SEQUENCE_BYTES + 4 * dice.below(4), 4, dice.small(20));
  }
  if (!rows || dice.chance(0.7)) return mutateBytes(dice, data);
  // Every byte under 5 names a filter, so those make whole rows of any length.
  return deflate(dice, dice.chance(0.5) ? mutateBytes(dice, rows) : dice.noise(Math.min(rows.length * 2, 4000), 5));
}

function handWritten(dice: Dice): Buffer {
  const format = anyFormat(dice);
  const { colorType, depth } = format;
  const levels = 1 + dice.small(2 ** depth);
  const samplesAt = () => dice.times(CHANNELS[colorType], () => dice.small(levels));
  const filters = dice.pick([undefined, undefined, [dice.below(5)]]);
  const picture = { ...format, width: 1 + dice.below(40), height: 1 + dice.below(40), samplesAt, filters };
  const key = colorType === 3 ? dice.noise(dice.small(256)) : dice.noise(2 * CHANNELS[colorType], 2);
  const palette = colorType === 3 ? [chunk("PLTE", dice.noise(3 + 3 * dice.below(256)))] : [];
  const data = split(deflate(dice, scanlines(picture)), dice.chance(0.2) ? 300 : 2 ** 20);
  return assemble(picture, [...palette, ...(dice.chance(0.4) ? [chunk("tRNS", key)] : []), ...data]);
}

function animated(dice: Dice): Buffer {
  const canvas = { width: 20, height: 20, interlaced: dice.chance(0.2) };
  const colorAt = (x, y) => [x * 9, y * 9, dice.below(4), dice.pick([0, 128, 255])];
  const frames = dice.times(3, (index) => {
    const [left, top, width, height] = index ? dice.times(4, () => 1 + dice.below(10)) : [0, 0, 20, 20];
    return {
      left,
      top,
      width,
      height,
      colorAt,
      blend: dice.chance(0.5),
      dispose: dice.pick(["none", "background", "previous"]),
    };
  });
  return writeApng(canvas, frames, { poster: dice.chance(0.3) ? frames[0] : undefined });
}

/** Long enough to come in several pieces and to slide the window, and skewed enough for the longest codes. */
function long(dice: Dice): Buffer {
  const format = { width: 130, height: 400, colorType: 6, depth: dice.pick([8, 16]) };
  const line = 1 + rowBytes(format, format.width);
  const rows = Buffer.alloc(line * format.height);
  for (let i = 0; i < rows.length; i++) {
    const repeats = i > 32_000 && i % 3000 < 1500;
    rows[i] = i % line === 0 ? dice.below(5) : repeats ? rows[i - 32_000] : Math.clz32(dice.below(2 ** 32)) * 7;
  }
  return assemble(format, [chunk("IDAT", deflate(dice, rows))]);
}

export async function prepare(dice: Dice) {
  const bySharp = () =>
    described(dice, anyImage(dice))
      .png({ palette: dice.chance(0.3), adaptiveFiltering: true })
      .toBuffer();
  const files = [
    ...dice.times(120, () => handWritten(dice)),
    ...dice.times(20, () => animated(dice)),
    ...(await Promise.all(dice.times(30, bySharp))),
  ];
  const short = files.map(toParts);
  const longOnes = dice.times(6, () => toParts(long(dice)).map((part) => ({ ...part, rows: undefined })));
  return (dice: Dice) => {
    const seed = dice.pick(dice.chance(0.005) ? longOnes : short);
    const changed = (part) => ({ type: part.type, data: change(dice, part) });
    const end = seed.at(-1);
    return fileCase(dice, toFile([...mutateParts(dice, seed.slice(0, -1), dice.pick(short), changed), end]));
  };
}
