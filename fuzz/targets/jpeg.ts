import { MARKER, segmentsFrom } from "../../src/codecs/jpeg/segments.ts";
import { invent, segment, text, write } from "../../test/codecs/jpeg/writer.ts";
import { fromRgba } from "../../test/support/pictures.ts";
import { fileCase } from "../decoder-case.ts";
import type { Dice } from "../dice.ts";
import { mutateBytes, mutateParts, side, withNumber } from "../mutate.ts";
import { anyImage, described, noisy } from "../seeds.ts";

const RESTARTS = Buffer.alloc(5000, Buffer.from("ffd0ffd1ffd2ffd3ffd4ffd5ffd6ffd7", "hex"));

/** Each segment, with the coded data that follows it as a part of its own. */
function toParts(file: Buffer) {
  return [...segmentsFrom(file, 2)].flatMap(({ marker, body, end }, index, all) => {
    const coded = file.subarray(end, all[index + 1]?.start);
    return coded.length ? [{ marker, body }, { body: coded }] : [{ marker, body }];
  });
}

function toFile(parts): Buffer {
  const head = (marker, length) => Buffer.of(0xff, marker, length >> 8, length);
  const pieces = parts.flatMap(({ marker, body }) => (marker ? [head(marker, body.length + 2), body] : [body]));
  return Buffer.concat([Buffer.of(0xff, MARKER.SOI), ...pieces]);
}

/** A code that leaves few strings of bits unused, so that any data goes on decoding. */
function anyHuffmanTable(dice: Dice, number: number): Buffer {
  let [free, total] = [1, 0];
  const counts = dice.times(16, (length) => {
    free *= 2;
    const count = Math.min(length === 15 ? free : dice.below(Math.min(free, 40)), 255 - total);
    free -= count;
    total += count;
    return count;
  });
  return Buffer.concat([Buffer.of(number, ...counts), dice.noise(total, number < 16 && dice.chance(0.9) ? 16 : 256)]);
}

function change(dice: Dice, { marker, body }) {
  if (dice.chance(0.35)) return mutateBytes(dice, body);
  if (marker >= MARKER.SOF0 && marker <= MARKER.SOF2) {
    if (dice.chance(0.6)) return withNumber(body, dice.pick([1, 3]), 2, side(dice));
    return withNumber(body, 7 + 3 * dice.below(3), 1, 0x11 + 16 * dice.small(4) + dice.small(4));
  }
  if (marker === MARKER.SOS) return withNumber(body, body.length - 1 - dice.below(3), 1, dice.below(64));
  if (marker === MARKER.DHT) return anyHuffmanTable(dice, body[0]);
  if (marker === MARKER.DRI) return withNumber(body, 0, 2, dice.small(300));
  if (marker === MARKER.DQT) return Buffer.concat([Buffer.of(body[0] | 16), dice.noise(128)]);
  if (marker || dice.chance(0.6)) return mutateBytes(dice, body);
  if (dice.chance(0.5)) return dice.noise(body.length, 255);
  // More restart markers than the decoder's window lists.
  if (dice.chance(0.1)) return Buffer.concat([body.subarray(0, dice.below(body.length)), RESTARTS, body]);
  return withNumber(body, dice.below(body.length), 2, 0xff00 + dice.pick([0, MARKER.RST0 + dice.below(8)]));
}

function handWritten(
  dice: Dice,
  width = 1 + dice.below(50),
  height = 1 + dice.below(50),
  isLong = false,
  interval = dice.chance(0.4) ? 1 + dice.small(40) : 0,
): Buffer {
  const count = dice.pick([1, 3, 3, 3, 4]);
  const sampling = dice.times(count, (i) =>
    i
      ? dice.pick([
          [1, 1],
          [1, 1],
          [2, 1],
        ])
      : dice.pick([
          [1, 1],
          [2, 2],
          [2, 1],
          [1, 2],
          [4, 1],
          [1, 3],
        ]),
  );
  const all = dice.times(count, (index) => index);
  const progressive = !isLong && dice.chance(0.2);
  const bands = all.flatMap((member) => [
    { members: [member], first: 1, last: 5 },
    { members: [member], first: 6 },
  ]);
  const apart = !isLong && dice.chance(0.2) ? all.map((member) => ({ members: [member] })) : undefined;
  const detail = isLong ? 0.9 : dice.fraction() ** 2;
  return write(invent({ width, height, sampling, seed: dice.below(1000), detail: () => detail }), {
    progressive,
    scans: progressive ? [{ members: all, last: 0 }, ...bands] : apart,
    interval,
    wide: dice.chance(0.2),
    before: dice.chance(0.3) ? segment(MARKER.APP14, [...text("Adobe"), 0, 100, 0, 0, 0, 0, dice.below(3)]) : [],
  });
}

const bySharp = (dice: Dice) =>
  described(dice, anyImage(dice).toColourspace(dice.pick(["srgb", "srgb", "srgb", "b-w"])))
    .jpeg({
      quality: 1 + dice.below(100),
      progressive: dice.chance(0.6),
      chromaSubsampling: dice.pick(["4:2:0", "4:4:4"]),
    })
    .toBuffer();

export async function prepare(dice: Dice) {
  const short = [
    ...dice.times(60, () => handWritten(dice)),
    ...(await Promise.all(dice.times(60, () => bySharp(dice)))),
  ];
  // These are long enough for the decoder's lanes, and to refill its window.
  const long = [
    await fromRgba(noisy(dice, 240, 240))
      .jpeg({ quality: 100, chromaSubsampling: "4:4:4" })
      .toBuffer(),
    ...[0, 0, 1, 7, 300].map((interval) => handWritten(dice, 256, 256, true, interval)),
  ];
  const [shortParts, longParts] = [short.map(toParts), long.map(toParts)];
  // A trailer makes the decoder take any scan for a long one.
  const trailer = { body: Buffer.alloc(100_000) };
  return (dice: Dice) => {
    const isLong = dice.chance(0.01);
    const seed = dice.pick(isLong ? longParts : shortParts);
    const parts = mutateParts(dice, seed, dice.pick(shortParts), (part) => ({ ...part, body: change(dice, part) }));
    return fileCase(dice, toFile(isLong || dice.chance(0.02) ? [...parts, trailer] : parts));
  };
}
