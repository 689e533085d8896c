import { metadataSegments } from "../../src/codecs/jpeg/metadata.ts";
import { GPS, INTEROPERABILITY, MAIN, PHOTO } from "../../src/image/exif/tags.ts";
import { writeTiff } from "../../src/image/exif/tiff.ts";
import { invent, write } from "../../test/codecs/jpeg/writer.ts";
import type { Dice } from "../dice.ts";
import { imageCase } from "../image-case.ts";
import { mutateBytes } from "../mutate.ts";

const TEXTS = ["2024:02:29 13:45:07", "+05:30", "S", "W", "R03", "\xa9 Ada", ""];
const KEEP = { name: "compress", options: { keep: ["copyright", "date", "camera", "gps"] } };

/** Any tag may have any type, and 8 bytes hold whole values of each. */
function anyField(dice: Dice) {
  if (dice.chance(0.3)) return { type: 2, bytes: Buffer.from(`${dice.pick(TEXTS)}\0`, "latin1") };
  if (dice.chance(0.3))
    return {
      type: 3,
      bytes: Buffer.from(
        dice.pick([
          [0, dice.below(10)],
          [dice.below(10), 0],
          [255, 255],
        ]),
      ),
    };
  return {
    type: dice.pick([1, 4, 5, 5, 5, 7, 9, 10, 12, 13, 129]),
    bytes: dice.noise(8 + 8 * dice.below(3), dice.pick([2, 256])),
  };
}

const directory = (dice: Dice, tags) =>
  new Map(
    Object.values(tags)
      .filter(() => dice.chance(0.7))
      .map((tag) => [tag, anyField(dice)]),
  );

export async function prepare(dice: Dice) {
  const carrier = write(invent({ width: 5, height: 3, sampling: Array(3).fill([1, 1]) }));
  const seeds = dice.times(500, () => {
    const photo = directory(dice, PHOTO).set(PHOTO.interoperability, directory(dice, INTEROPERABILITY));
    const main = directory(dice, MAIN).set(MAIN.photo, photo).set(MAIN.gps, directory(dice, GPS));
    return Buffer.from(writeTiff(main, dice.chance(0.5)));
  });
  return (dice: Dice) => {
    let exif = dice.pick(seeds);
    for (let count = 1 + dice.small(8); count > 0; count--) exif = mutateBytes(dice, exif);
    return imageCase(dice, Buffer.concat([carrier.subarray(0, 2), metadataSegments({ exif }), carrier.subarray(2)]), [
      KEEP,
    ]);
  };
}
