import sharp from "sharp";
import { expect, test } from "vitest";
import { jpeg } from "../../../src/codecs/jpeg/index.ts";
import { metadataSegments } from "../../../src/codecs/jpeg/metadata.ts";
import { DEFAULT_LIMITS } from "../../../src/image/limits.ts";
import { fromRgba, photo } from "../../support/pictures.ts";
import { decodePlanes, samplesOf, splice } from "./decoding.ts";
import { invent, segment, text, write } from "./writer.ts";

const open = (bytes, limits) => jpeg.open(bytes, { ...DEFAULT_LIMITS, ...limits });
const tagged = (options) =>
  fromRgba(photo(40, 30))
    .withExif({ IFD0: { Copyright: "Ada" } })
    .withIccProfile("p3")
    .jpeg(options)
    .toBuffer();
const plain = write(invent({ width: 8, height: 8 }));

test("reads what sharp reads", async () => {
  const bytes = await tagged();
  const { exif, icc } = await sharp(bytes).metadata();
  expect(open(bytes)).toMatchObject({ width: 40, height: 30, exif: exif.subarray(6), icc });
  expect(open(plain)).toMatchObject({ exif: undefined, icc: undefined });
});

test("a long profile goes out in pieces, and comes back whole", async () => {
  const icc = Uint8Array.from({ length: 200_000 }, (_, i) => i % 251);
  const bytes = splice(plain, 2, 0, metadataSegments({ icc }));
  expect((await sharp(bytes).metadata()).icc.equals(icc)).toBe(true);
  expect(Buffer.compare(open(bytes).icc, icc)).toBe(0);
  expect(() => open(bytes, { metadataBytes: 199_999 })).toThrow("limits.metadataBytes");
});

test("a profile's pieces may come in any order", () => {
  const piece = (number) => segment(0xe2, [...text("ICC_PROFILE\0"), number, 2, number * 10]);
  expect([...open(splice(plain, 2, 0, [...piece(2), ...piece(1)])).icc]).toEqual([10, 20]);
});

test("EXIF that no segment can hold is refused", () => {
  expect(() => metadataSegments({ exif: new Uint8Array(65_528) })).toThrow("at most 65527");
});

test.each([false, true])(
  "repacking keeps only the picture and what it is given (progressive: %s)",
  async (progressive) => {
    const source = await tagged({ progressive });
    const comment = segment(0xfe, text("secret"));
    const thumbnail = segment(0xe0, [...text("JFIF\0"), 1, 1, 0, 0, 1, 0, 1, 2, 1, ...text("secret")]);
    const bytes = splice(splice(source, source.length - 2, 2, [...comment, 0xff, 0xd9, ...text("secret")]), 2, 0, [
      ...thumbnail,
      ...comment,
    ]);

    const bare = Buffer.from(open(bytes).repack({}));
    expect(["secret", "Ada", "ICC_PROFILE"].filter((word) => bare.includes(word))).toEqual([]);
    expect(await samplesOf(bare)).toBe(await samplesOf(source));
    const { exif, icc } = open(bytes);
    const kept = await sharp(open(bytes).repack({ exif, icc })).metadata();
    expect([kept.exif.subarray(6), kept.icc]).toEqual([exif, icc]);
  },
);

test("repacking keeps what the components mean", async () => {
  const before = segment(0xee, [...text("Adobe"), 0, 100, 0, 0, 0, 0, 0]);
  const bytes = write(invent({ width: 8, height: 8, sampling: Array(3).fill([1, 1]) }), { before });
  expect((await decodePlanes(open(bytes).repack({}))).shape.layout).toBe("rgb");
});
