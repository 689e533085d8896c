// What the browser decodes by itself, with no codec given.
import { expect, test } from "vitest";
import { ascii, concat } from "../../src/image/bytes.ts";
import { createPool, inspect, pipeline } from "../../src/index.ts";
import { avif } from "../../src/plugins/avif.ts";
import { card, decode, expectCard, expectRefusal, IN_P3, OPAQUE, SHOWN, TRANSLUCENT } from "./cards.ts";
import { ispe, nclx, TRANSFORMS, withProperties, writeHeic } from "./heif-files.ts";

const pool = createPool({ codecs: [avif] });

async function avifOf(colors, ...properties) {
  const steps = pipeline().compress({ format: "avif", quality: 95, subsampling: "4:4:4" });
  return withProperties((await steps.run(card(colors), { pool })).bytes, ...properties);
}

/** Top down, in 32 bits with masks, which leave out alpha unless it is asked for. */
function bmpOf({ data, width, height }, alpha = false) {
  const masks = [0xff, 0xff00, 0xff0000, alpha ? 0xff000000 : 0];
  const fields = Int32Array.of(122 + data.length, 0, 122, 108, width, -height, 0x200001, 3, 0, 0, 0, 0, 0, ...masks);
  return concat([ascii("BM"), new Uint8Array(fields.buffer), ascii("BGRs"), new Uint8Array(48), data]);
}

test.each([{}, { workers: 0 }])("a BMP is read exactly, and becomes a JPEG, with %o", async (options) => {
  const [pixels, settings] = [card(OPAQUE, 70, 600), { pool: createPool(options) }];
  expect(await inspect(bmpOf(pixels), settings)).toMatchObject({ format: "bmp", width: 70, height: 600, alpha: false });
  expect((await decode(bmpOf(pixels), settings)).data.join()).toBe(pixels.data.join());
  expect(await pipeline().compress().run(bmpOf(pixels), settings)).toMatchObject({ format: "jpeg", warnings: [] });
});

test("a BMP as wide as browsers read is whole", async () => {
  expectCard(await decode(bmpOf(card(OPAQUE, 65_535, 2))), OPAQUE, 0);
});

test("alpha is kept", async () => {
  expectCard(await decode(bmpOf(card(TRANSLUCENT), true)), TRANSLUCENT, 1);
  // Some builds of Chromium stretch the levels between, in any encoder's AVIF.
  const cutOut = OPAQUE.with(3, [0, 0, 0, 0]);
  expectCard(await decode(await avifOf(cutOut)), cutOut);
});

test.each([1, 2, 3, 4, 5, 6, 7, 8])("an AVIF with orientation %i comes out upright, once", async (orientation) => {
  expectCard(await decode(await avifOf(OPAQUE, ...TRANSFORMS[orientation])), SHOWN[orientation]);
});

test("an AVIF in Display P3 is converted, once", async () => {
  expectCard(await decode(await avifOf(IN_P3, nclx(12, 13))), OPAQUE);
});

test("limits are checked from the header", async () => {
  await expectRefusal(decode(bmpOf({ data: [], width: 20_000, height: 20_000 })), "too-large", /20000x20000/);
  await expectRefusal(decode(await avifOf(OPAQUE, ispe(20_000, 20_000))), "too-large", /20000x20000/);
});

test("a file that is cut short fails", async () => {
  await expectRefusal(decode((await avifOf(OPAQUE)).slice(0, -1)), "truncated");
  await expectRefusal(decode(bmpOf(card()).slice(0, 4000)), "unsupported", /BMP file that is damaged/);
  await expectRefusal(decode(bmpOf(card()).slice(0, 20)), "corrupt", /BMP file with a damaged header/);
});

test("what the browser cannot decode is named, with the way out", async () => {
  await expectRefusal(decode(writeHeic(card())), "unsupported", /HEIC.*pixmill\/codecs\/heic/);
  const tiff = ascii("MM\0*\0\0\0\b\0\x02\x01\0\0\x03\0\0\0\x01\0\x01\0\0\x01\x01\0\x03\0\0\0\x01\0\x01\0\0\0\0\0\0");
  await expectRefusal(decode(tiff), "unsupported", /TIFF.*Convert it/);
});
