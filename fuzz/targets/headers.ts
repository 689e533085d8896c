// What pixmill itself reads of the formats that plug-ins decode, and its naming of files that nothing reads.
import assert from "node:assert";
import { identify } from "../../src/codecs/foreign.ts";
import { readBoxes, writeBox } from "../../src/codecs/heif/boxes.ts";
import { PixmillError } from "../../src/errors/pixmill-error.ts";
import { ascii, concat } from "../../src/image/bytes.ts";
import { word } from "../../src/image/icc/write.ts";
import { createPool, inspect } from "../../src/index.ts";
import { avif } from "../../src/plugins/avif.ts";
import { heic } from "../../src/plugins/heic.ts";
import { jxl as jxlCodec } from "../../src/plugins/jxl.ts";
import type { Dice } from "../dice.ts";
import { mutateBytes, mutateParts, mutateText, side } from "../mutate.ts";
import { anyImage, described } from "../seeds.ts";

const pool = createPool({ workers: 0, codecs: [avif, heic, jxlCodec] });

/** The boxes that hold others, and the bytes of their own that come first. */
const CONTAINERS = { meta: 4, iinf: 6, iref: 4, iprp: 0, ipco: 0, moov: 0, trak: 0, mdia: 0, minf: 0, stbl: 0 };

const toParts = (bytes: Uint8Array) =>
  readBoxes(bytes).map(({ type, body }) =>
    type in CONTAINERS
      ? { type, body: body.subarray(0, CONTAINERS[type]), inner: toParts(body.subarray(CONTAINERS[type])) }
      : { type, body },
  );

const toBytes = (parts) => concat(parts.map(({ type, body, inner = [] }) => writeBox(type, body, toBytes(inner))));
const part = (type: string, ...body: ArrayLike<number>[]) => ({ type, body: concat(body) });

/** The boxes of a phone's files that sharp does not write. */
const rareBoxes = (dice: Dice) => [
  part("clap", ...dice.times(4, () => [...word(dice.small(40)), ...word(dice.small(3))])),
  part("ispe", word(0), word(side(dice)), word(side(dice))),
  part("colr", ascii("nclx"), [0, dice.below(24), 0, dice.below(20), 0, dice.below(15), 128]),
  part(dice.pick(["irot", "imir", "clli", "hvcC", "idat"]), dice.noise(dice.small(30))),
  part("dimg", [0, 1, 0, 2, 0, dice.below(4), 0, 2]),
  ["stbl", "minf", "mdia", "trak", "moov"].reduce(
    (inner, type) => ({ ...part(type), inner: [inner] }),
    part("stsz", word(0), word(0), word(side(dice))),
  ),
];

function mutateBoxes(dice: Dice, parts, donor) {
  const nested = parts.filter(({ inner }) => inner);
  if (nested.length === 0 || dice.chance(0.35))
    return mutateParts(dice, parts, donor, (box) =>
      dice.chance(0.3) ? dice.pick(donor) : { ...box, body: mutateBytes(dice, Buffer.from(box.body)) },
    );
  const chosen = dice.pick(nested);
  return parts.map((box) => (box === chosen ? { ...box, inner: mutateBoxes(dice, box.inner, donor) } : box));
}

function headerCase(dice: Dice, file: Uint8Array) {
  const input = dice.chance(0.07) ? mutateBytes(dice, Buffer.from(file)) : file;
  async function run(): Promise<string> {
    const { width, height, frames } = await inspect(input, { pool }).catch((error) => {
      // These readers say with a RangeError that a box is too short. Any other cause is a slip of theirs.
      const isMeant = !error.cause || error.cause instanceof RangeError || error.cause instanceof PixmillError;
      throw isMeant && error.code !== "invalid-option" ? error : new Error(error.cause?.stack ?? error.stack);
    });
    for (const count of [width, height, frames]) assert(Number.isInteger(count) && count > 0, `It counts ${count}.`);
    return "result";
  }
  return { input, run };
}

export async function heif(dice: Dice) {
  const bySharp = () => described(dice, anyImage(dice), 0.5).avif({ effort: 0 }).toBuffer();
  const seeds = (await Promise.all(dice.times(12, bySharp))).map(toParts);
  return (dice: Dice) => {
    // Items are found by their offset, so spare bytes keep them inside a file whose boxes have shrunk.
    const parts = [...mutateBoxes(dice, dice.pick(seeds), rareBoxes(dice)), part("free", new Uint8Array(100))];
    return headerCase(dice, toBytes(parts));
  };
}

/** Any bits after the signature are a header. */
export const jxl = async () => (dice: Dice) => {
  const stream = concat([[0xff, 0x0a], dice.noise(dice.below(60))]);
  if (dice.chance(0.5)) return headerCase(dice, stream);
  const cut = dice.small(stream.length);
  const split = [part("jxlp", word(0), stream.subarray(0, cut)), part("jxlp", word(1), stream.subarray(cut))];
  const exif = part("Exif", word(dice.small(4)), ascii("MM\0*\0\0\0\x08"), dice.noise(dice.small(60), 3));
  const parts = [part("ftyp", ascii("jxl ")), exif, ...dice.pick([split, [part("jxlc", stream)]])];
  return headerCase(dice, toBytes([part("JXL ", ascii("\r\n\x87\n")), ...mutateBoxes(dice, parts, split)]));
};

const OPENINGS = [
  ...['<?xml version="1.0"?> <!-- a --> <svg>', "<!doctype html>", '{ "a": 1 }', "%PDF-1.7", "data:image/png"],
  ...["II*\0\x08\0\0\0", "MM\0*\0\0\0\x08", "BM", "\0\0\0\x18ftypisom", "\xff\xfe<\0a\0", "PK\x03\x04"],
];

export const foreign = async () => (dice: Dice) => {
  const input = ascii(mutateText(dice, dice.pick(OPENINGS), [...OPENINGS, "<?", "<!--", " ", "\0"]));
  return { input, run: () => assert(identify(input).advice) ?? "result" };
};
