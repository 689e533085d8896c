import * as fc from "fast-check";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { ascii, concat } from "../../src/image/bytes.ts";
import { keepExif, readExif } from "../../src/image/exif/index.ts";
import { writeTiff } from "../../src/image/exif/tiff.ts";

const blank = () => sharp({ create: { width: 8, height: 8, channels: 3, background: "red" } });
const exifOf = async (image) => new Uint8Array((await sharp(await image.jpeg().toBuffer()).metadata()).exif).slice(6);
const text = (value) => ({ type: 2, bytes: ascii(`${value}\0`) });
const short = (value) => ({ type: 3, bytes: Uint8Array.of(value >> 8, value & 255) });
const tree = (entries) => new Map(Object.entries(entries).map(([tag, value]) => [Number(tag), value]));
const bigEndian = (entries) => writeTiff(tree(entries), false);

const tiff = await exifOf(
  blank()
    .withMetadata({ orientation: 6 })
    .withExifMerge({
      IFD0: { Make: "Acme", Model: "Snap 3", Artist: "Ada", Copyright: "(c) Ada", Software: "Darkroom" },
      IFD2: {
        DateTimeOriginal: "2024:02:29 13:45:07",
        OffsetTimeOriginal: "+05:30",
        ExposureTime: "1/250",
        FNumber: "28/10",
        ISOSpeedRatings: "400",
        FocalLength: "35/1",
        LensModel: "35mm F2",
        BodySerialNumber: "SERIAL123",
      },
      IFD3: {
        GPSLatitudeRef: "S",
        GPSLatitude: "33/1 51/1 36/1",
        GPSLongitudeRef: "W",
        GPSLongitude: "70/1 30/1 0/1",
        GPSAltitude: "25/2",
      },
    }),
);

const GROUPS = {
  copyright: { artist: "Ada", copyright: "(c) Ada" },
  date: { date: "2024-02-29T13:45:07+05:30" },
  camera: {
    make: "Acme",
    model: "Snap 3",
    lens: "35mm F2",
    exposureTime: 0.004,
    fNumber: 2.8,
    iso: 400,
    focalLength: 35,
  },
  gps: { gps: { latitude: expect.closeTo(-33.86), longitude: -70.5, altitude: 12.5 } },
};
const EVERY_GROUP = Object.keys(GROUPS);

describe("readExif", () => {
  test("reads what libexif wrote", () => {
    expect(readExif(tiff)).toMatchObject(Object.assign({ orientation: 6 }, ...Object.values(GROUPS)));
  });

  test("reads either byte order, and past JPEG's prefix", () => {
    expect(readExif(concat([ascii("Exif\0\0"), bigEndian({ 274: short(8) })]))).toEqual({ orientation: 8 });
  });

  test.each([undefined, new Uint8Array(3), bigEndian({ 274: short(9) }), bigEndian({ 274: short(0) })])(
    "takes a missing or impossible orientation as upright",
    (bytes) => expect(readExif(bytes)).toEqual({ orientation: 1 }),
  );

  test("reads text in UTF-8 or Latin-1", () => {
    expect(readExif(bigEndian({ 33432: text("\xc2\xa9 Zo\xc3\xab") })).copyright).toBe("© Zoë");
    expect(readExif(bigEndian({ 33432: text("\xa9 Zo\xeb ") })).copyright).toBe("© Zoë");
  });

  test("leaves out a date that was never set", () => {
    expect(readExif(bigEndian({ 306: text("0000:00:00 00:00:00") }))).toEqual({ orientation: 1 });
  });

  test.each([
    [1, "R98", "srgb"],
    [0xffff, "R03", "adobe-rgb"],
    [0xffff, "R98", "uncalibrated"],
  ])("colour space %i with index %s is %s", (code, index, expected) => {
    const photo = tree({ 40961: short(code), 40965: tree({ 1: text(index) }) });
    expect(readExif(bigEndian({ 34665: photo })).colorSpace).toBe(expected);
  });
});

describe("keepExif", () => {
  test.each(EVERY_GROUP)("keeps %s alone", (group) => {
    expect(readExif(keepExif(tiff, [group]))).toEqual({ orientation: 1, ...GROUPS[group] });
  });

  test("never keeps what no group names", () => {
    expect(Buffer.from(tiff).toString("latin1")).toMatch(/SERIAL123/);
    expect(Buffer.from(keepExif(tiff, EVERY_GROUP)).toString("latin1")).not.toMatch(/SERIAL123|Darkroom/);
  });

  test("writes what libexif reads", async () => {
    const jpeg = await blank().jpeg().toBuffer();
    const body = concat([ascii("Exif\0\0"), keepExif(tiff, EVERY_GROUP)]);
    const marker = [0xff, 0xe1, (body.length + 2) >> 8, (body.length + 2) & 255];
    const file = concat([jpeg.subarray(0, 2), marker, body, jpeg.subarray(2)]);
    const rewritten = await exifOf(sharp(file).withExifMerge({ IFD0: { Software: "Other" } }));
    expect(readExif(rewritten)).toMatchObject(Object.assign({ orientation: 1 }, ...Object.values(GROUPS)));
  });

  test("gives nothing when there is nothing to keep", () => {
    expect(keepExif(tiff, [])).toBeUndefined();
    expect(keepExif(undefined, EVERY_GROUP)).toBeUndefined();
    expect(keepExif(bigEndian({ 274: short(3) }), EVERY_GROUP)).toBeUndefined();
  });

  test("always fits in a JPEG segment", () => {
    const long = text("x".repeat(40_000));
    expect(keepExif(bigEndian({ 315: long, 33432: long }), EVERY_GROUP).length).toBeLessThan(65_500);
  });
});

test("damaged EXIF never throws", () => {
  const edits = fc.array(fc.tuple(fc.nat(tiff.length - 1), fc.nat(255)), { maxLength: 30 });
  const property = fc.property(edits, fc.nat(tiff.length), (changes, cut) => {
    const bytes = tiff.slice();
    for (const [at, value] of changes) bytes[at] = value;
    for (const damaged of [bytes, bytes.subarray(0, cut)]) {
      expect([1, 2, 3, 4, 5, 6, 7, 8]).toContain(readExif(damaged).orientation);
      expect(readExif(keepExif(damaged, EVERY_GROUP)).orientation).toBe(1);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
