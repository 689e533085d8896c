import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readProfile, toSrgb } from "../../src/image/icc/index.ts";
import { difference, paint } from "../support/pictures.ts";
import { createWorkspace } from "../support/workspace.ts";
import { convertedBySharp, convertedByUs, samples, streamPlanes } from "./oracle.ts";
import { CURVE_PROFILES, SRGB_PROFILES, TABLE_PROFILES } from "./profiles.ts";
import { through } from "./support.ts";

const CHANNELS = { gray: 1, rgb: 3, cmyk: 4 };
const read = (icc) => readProfile(icc, { orientation: 1 });
const ours = async (input, icc, layout) => convertedByUs(await createWorkspace(), input, icc, layout);

async function againstSharp(icc) {
  const input = samples(CHANNELS[read(icc).space]);
  return difference(await ours(input, icc), await convertedBySharp(input, icc));
}

describe("agrees with Little CMS", () => {
  test.each(Object.entries(CURVE_PROFILES))("on the curves and matrix of %s", async (_, icc) => {
    expect(read(icc).isSrgb).toBe(false);
    expect((await againstSharp(icc)).psnr).toBeGreaterThan(52);
  });

  // It resamples tables to a grid of its own, so the two differ most where a colour leaves the gamut.
  test.each(Object.entries(TABLE_PROFILES))("on the tables of %s", async (_, icc) => {
    expect((await againstSharp(icc)).psnr).toBeGreaterThan(46);
  });
});

test.each(Object.entries(SRGB_PROFILES))("the %s sRGB profile is recognised and costs nothing", async (_, icc) => {
  const { picture } = streamPlanes(await createWorkspace(), samples(1), "gray");
  expect(read(icc).isSrgb).toBe(true);
  expect(toSrgb(picture, read(icc))).toBe(picture);
});

test("names a profile of either version", () => {
  expect(read(CURVE_PROFILES.p3)).toMatchObject({ name: expect.stringMatching(/P3/), space: "rgb" });
  expect(read(TABLE_PROFILES.press)).toMatchObject({ name: "Chemical proof", space: "cmyk" });
});

test("Adobe RGB that EXIF names gets a profile that others read, unless the file has its own", async () => {
  const exif = { orientation: 1, colorSpace: "adobe-rgb" };
  const { bytes, name } = readProfile(undefined, exif);
  // Where sRGB's green lies in Adobe RGB.
  const green = { data: Uint8Array.of(144, 255, 60), width: 1, height: 1, channels: 3 };
  expect(name).toMatch(/Adobe RGB/);
  expect(difference(await convertedBySharp(green, bytes), [0, 255, 0, 255]).largest).toBeLessThanOrEqual(3);
  expect((await againstSharp(bytes)).largest).toBeLessThanOrEqual(1);
  expect(readProfile(SRGB_PROFILES.sampled, exif).isSrgb).toBe(true);
  expect(readProfile(undefined, { orientation: 1, colorSpace: "uncalibrated" })).toBeUndefined();
});

test("greys stay exactly grey, and alpha as it was", async () => {
  const pixels = paint(256, 1, (x) => [x, x, x, 255 - x]);
  const { data } = await through(pixels, (picture) => toSrgb(picture, read(CURVE_PROFILES.p3)));
  expect(data).toEqual(pixels.data);
});

test("an RGB profile applies to grey", async () => {
  const ramp = { data: Uint8Array.from({ length: 256 }, (_, i) => i), width: 256, height: 1, channels: 1 };
  const expected = await ours(ramp, CURVE_PROFILES.gray);
  expect(difference(await ours(ramp, CURVE_PROFILES.proPhoto), expected).largest).toBeLessThanOrEqual(1);
});

describe("inks", () => {
  test("YCCK gives what CMYK gives", async () => {
    const input = samples(4);
    const coded = new Uint8ClampedArray(input.data.length);
    for (let i = 0; i < coded.length; i += 4) {
      const [c, m, y, k] = input.data.subarray(i, i + 4);
      const luma = 0.299 * c + 0.587 * m + 0.114 * y;
      coded.set([luma, 128 + (y - luma) / 1.772, 128 + (c - luma) / 1.402, 255 - k], i);
    }
    const icc = TABLE_PROFILES.cmykMft2;
    const { psnr } = difference(await ours({ ...input, data: coded }, icc, "ycck"), await ours(input, icc));
    expect(psnr).toBeGreaterThan(50);
  });

  test("with no profile look like a press's", async () => {
    const input = samples(4);
    const actual = await ours(input);
    expect(difference(actual, await convertedBySharp(input, TABLE_PROFILES.press)).psnr).toBeGreaterThan(27);
    expect([...actual.subarray(0, 3), ...actual.subarray(60, 63)]).toEqual([255, 255, 255, 0, 0, 0]);
  });
});

test.each([
  ["rgb", TABLE_PROFILES.press, /is for CMYK/],
  ["ycc", CURVE_PROFILES.gray, /is for GRAY/],
  ["cmyk", CURVE_PROFILES.p3, /is for RGB/],
  ["rgb", CURVE_PROFILES.p3.subarray(0, 300), /cannot be read/],
  ["cmyk", TABLE_PROFILES.cmykMft2.subarray(0, 9000), /cannot be read/],
  ["rgb", Uint8Array.of(1, 2, 3), /cannot be read/],
])("a profile that does not fit %s, or is damaged, is ignored with a warning", async (layout, icc, warning) => {
  const input = samples(layout.length);
  const workspace = await createWorkspace();
  expect(await convertedByUs(workspace, input, icc, layout)).toEqual(await ours(input, undefined, layout));
  expect([...workspace.warnings]).toEqual([expect.stringMatching(warning)]);
});

test("a profile is read once for the same content, and few are remembered", () => {
  const bytes = CURVE_PROFILES.gamma22.slice();
  const first = read(bytes);
  bytes.fill(0);
  expect(read(CURVE_PROFILES.gamma22)).toBe(first);
  for (const icc of Object.values(TABLE_PROFILES)) read(icc);
  expect(read(CURVE_PROFILES.gamma22)).not.toBe(first);
});

test("no damage to a profile fails a job", async () => {
  const workspace = await createWorkspace();
  const profiles = fc.constantFrom(
    ...Object.values({ ...CURVE_PROFILES, ...TABLE_PROFILES, press: SRGB_PROFILES.gray }),
  );
  const edits = fc.array(fc.tuple(fc.nat(420), fc.nat(255)), { minLength: 1, maxLength: 6 });
  const property = fc.asyncProperty(profiles, edits, async (icc, changes) => {
    const damaged = icc.slice();
    for (const [at, value] of changes) damaged[at % icc.length] = value;
    const output = await convertedByUs(workspace, samples(CHANNELS[read(icc).space], 20, 20), damaged);
    expect(output.filter((value, i) => i % 4 === 3 && value === 255)).toHaveLength(400);
    workspace.arena.release();
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
});
