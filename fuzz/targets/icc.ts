import { metadataSegments } from "../../src/codecs/jpeg/metadata.ts";
import { TAG_ENTRY_BYTES, TAG_TABLE } from "../../src/image/icc/parse.ts";
import { invent, write } from "../../test/codecs/jpeg/writer.ts";
import { CURVE_PROFILES, SRGB_PROFILES, TABLE_PROFILES } from "../../test/color/profiles.ts";
import type { Dice } from "../dice.ts";
import { imageCase } from "../image-case.ts";
import { mutateBytes, withNumber } from "../mutate.ts";
import { stepsForFile } from "../steps.ts";

const CHANNELS = { "RGB ": 3, GRAY: 1, CMYK: 4 };

/** Changes the header, the table of tags, or one tag where it lies. */
function mutate(dice: Dice, profile: Buffer, tags: number[][]): Buffer {
  if (dice.chance(0.1)) return mutateBytes(dice, profile);
  const [entry, start, length] = dice.pick(tags);
  if (dice.chance(0.1))
    return withNumber(profile, entry + dice.pick([4, 8]), 4, dice.pick([dice.pick(tags)[1], dice.small(length * 2)]));
  if (dice.chance(0.4))
    return withNumber(profile, start + 8 + 4 * dice.small(12), 4, dice.pick([1, -1]) * dice.small(2 ** 31));
  const copy = Buffer.from(profile);
  mutateBytes(dice, profile.subarray(start, start + length)).copy(copy, Math.min(start, copy.length), 0, length);
  return copy;
}

export async function prepare() {
  const { press, ...tables } = TABLE_PROFILES;
  const seeds = [SRGB_PROFILES, CURVE_PROFILES, tables].flatMap(Object.values).map((bytes) => {
    const profile = Buffer.from(bytes);
    const entries = Array.from(
      { length: profile.readUInt32BE(TAG_TABLE) },
      (_, i) => TAG_TABLE + 4 + i * TAG_ENTRY_BYTES,
    );
    const tags = entries.map((entry) => [entry, profile.readUInt32BE(entry + 4), profile.readUInt32BE(entry + 8)]);
    const sampling = Array(CHANNELS[profile.toString("latin1", 16, 20)]).fill([1, 1]);
    return {
      profile,
      tags,
      carrier: write(invent({ width: 16, height: 12, sampling, detail: () => 1, quantizer: 9 })),
    };
  });
  return (dice: Dice) => {
    const { profile, tags, carrier } = dice.pick(seeds);
    let icc = profile;
    for (let count = 1 + dice.small(4); count > 0; count--) icc = mutate(dice, icc, tags);
    return imageCase(
      dice,
      Buffer.concat([carrier.subarray(0, 2), metadataSegments({ icc }), carrier.subarray(2)]),
      stepsForFile(dice),
    );
  };
}
