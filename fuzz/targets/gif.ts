import { joinSubBlocks } from "../../src/codecs/gif/blocks.ts";
import { writeGif } from "../../test/codecs/gif/write-gif.ts";
import { fromRgba } from "../../test/support/pictures.ts";
import { fileCase } from "../decoder-case.ts";
import type { Dice } from "../dice.ts";
import { mutateBytes, mutateParts, side, withNumber } from "../mutate.ts";
import { anyImage, noisy } from "../seeds.ts";

const [EXTENSION, IMAGE] = [0x21, 0x2c];
const PROFILE = { head: Buffer.from("\x21\xff\x0bICCRGBG1012", "latin1"), data: Buffer.alloc(300, 1) };

const paletteBytes = (flags: number) => (flags & 0x80 ? 6 << (flags & 7) : 0);

/** The screen, and then each block: its fixed fields, and the data of its sub-blocks. */
function toParts(file: Buffer) {
  let at = 13 + paletteBytes(file[10]);
  const parts: { head: Buffer; data?: Buffer }[] = [{ head: file.subarray(0, at) }];
  while (file[at] === EXTENSION || file[at] === IMAGE) {
    const isApplication = file[at] === EXTENSION && file[at + 1] === 0xff;
    const length = file[at] === IMAGE ? 11 + paletteBytes(file[at + 9]) : isApplication ? 14 : 2;
    const data = Buffer.from(joinSubBlocks(file.subarray(at + length)));
    parts.push({ head: file.subarray(at, at + length), data });
    at += length;
    while (file[at]) at += file[at] + 1;
    at++;
  }
  return parts;
}

function toFile(parts): Buffer {
  const pieces = [];
  for (const { head, data } of parts) {
    pieces.push(head);
    for (let at = 0; at < data?.length; at += 255) {
      pieces.push(Buffer.of(Math.min(255, data.length - at)), data.subarray(at, at + 255));
    }
    if (data) pieces.push(Buffer.of(0));
  }
  return Buffer.concat([...pieces, Buffer.of(0x3b)]);
}

function change(dice: Dice, { head, data }) {
  if (dice.chance(0.1)) return { head: mutateBytes(dice, head), data };
  if (!data) return { head: withNumber(head, dice.pick([6, 8]), 2, side(dice), true) };
  if (head[0] !== IMAGE) return { head, data: mutateBytes(dice, data) };
  return dice.oneOf(
    () => ({ head, data: mutateBytes(dice, data) }),
    () => ({ head, data: mutateBytes(dice, data) }),
    // Sparse bits make low codes, which are always in the table.
    () => ({ head, data: dice.noise(dice.small(7000)).map((byte) => byte & (byte >> 3) & (byte << 2)) }),
    () => ({ head: withNumber(head, 1 + 2 * dice.below(4), 2, side(dice) - dice.below(2), true), data }),
    () => ({ head: withNumber(head, 9, 1, head[9] ^ 0x40), data }),
    () => ({ head: withNumber(head, head.length - 1, 1, dice.below(14)), data }),
  );
}

function handWritten(dice: Dice, longest: number): Buffer {
  const [width, height] = dice.times(2, () => longest - dice.below(Math.min(longest, 40)));
  const frames = dice.times(1 + dice.small(3), () => {
    const colors = 1 + dice.small(20);
    const part = {
      left: dice.small(width),
      top: dice.small(height),
      width: 1 + dice.below(width),
      height: 1 + dice.below(height),
    };
    return {
      ...(dice.chance(0.5) ? { width, height } : part),
      indexAt: () => dice.below(colors),
      interlaced: dice.chance(0.3),
      transparent: dice.pick([undefined, 1]),
      disposal: dice.below(4),
    };
  });
  return Buffer.from(writeGif({ width, height, repeats: dice.pick([undefined, 2]) }, frames));
}

export async function prepare(dice: Dice) {
  const bySharp = () =>
    anyImage(dice)
      .gif({ effort: 1, colours: 2 + dice.small(255), progressive: dice.chance(0.3) })
      .toBuffer();
  const short = [...dice.times(90, () => handWritten(dice, 36)), ...(await Promise.all(dice.times(30, bySharp)))].map(
    toParts,
  );
  // These fill the table of strings, and sharp's clears it.
  const long = [
    ...dice.times(5, () => handWritten(dice, 170)),
    await fromRgba(noisy(dice, 110, 110))
      .gif({ effort: 1 })
      .toBuffer(),
  ].map(toParts);
  return (dice: Dice) => {
    const seed = dice.pick(dice.chance(0.02) ? long : short);
    return fileCase(
      dice,
      toFile(mutateParts(dice, seed, [...dice.pick(short), PROFILE], (part) => change(dice, part))),
    );
  };
}
