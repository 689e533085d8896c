import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { inspect, pipeline } from "../../src/index.ts";
import { pixelAt, run } from "../support/inline.ts";
import { difference, fromRgba, paint, photo, toRgba } from "../support/pictures.ts";

const opaque = photo(120, 90);
const translucent = photo(120, 90, { alpha: true });
const compress = (options, input, settings) => run(pipeline().compress(options), input, settings);

async function animated(format) {
  const frames = await Promise.all(
    [1, 2, 3].map((seed) =>
      fromRgba(photo(60, 40, { seed }))
        .png()
        .toBuffer(),
    ),
  );
  return sharp(frames, { join: { animated: true } })
    .toFormat(format, { delay: [50, 120, 300], loop: 2 })
    .toBuffer();
}

async function kindOf({ bytes, format }) {
  expect((await sharp(bytes).metadata()).format).toBe(format);
  return format === "webp" && Buffer.from(bytes).includes("VP8L") ? "lossless webp" : format;
}

describe("with no format", () => {
  test.each([
    ["a JPEG", "jpeg", () => fromRgba(opaque).jpeg().toBuffer()],
    ["a PNG", "png", () => fromRgba(opaque).png().toBuffer()],
    ["a WebP", "webp", () => fromRgba(opaque).webp().toBuffer()],
    ["a lossless WebP", "lossless webp", () => fromRgba(opaque).webp({ lossless: true }).toBuffer()],
    ["a still GIF", "png", () => fromRgba(opaque).gif().toBuffer()],
    ["an animated GIF", "lossless webp", () => animated("gif")],
    ["opaque pixels", "jpeg", () => opaque],
    ["translucent pixels", "png", () => translucent],
  ])("%s becomes %s", async (_, kind, make) => {
    expect(await kindOf(await run(pipeline().resize({ width: 50 }), await make()))).toBe(kind);
  });

  test("padding that is transparent is kept for pixels, and is white in a JPEG", async () => {
    const steps = pipeline().resize({ width: 120, height: 200, fit: "contain" });
    expect((await run(steps, opaque)).format).toBe("png");
    const { bytes } = await run(steps, await fromRgba(opaque).jpeg().toBuffer());
    expect(pixelAt(await toRgba(sharp(bytes)), 0, 0)).toEqual([255, 255, 255, 255]);
  });
});

test("a stage written after compress comes before the encoding", async () => {
  const result = await run(pipeline().compress({ format: "png" }).resize({ width: 40 }), opaque);
  expect(await sharp(result.bytes).metadata()).toMatchObject({ format: "png", width: 40 });
});

test.each([undefined, "navy"])("a format without alpha is flattened on %s", async (background) => {
  const { bytes } = await compress({ format: "jpeg", quality: 100, subsampling: "4:4:4", background }, translucent);
  const expected = await toRgba(fromRgba(translucent).flatten({ background: background ?? "white" }));
  expect(difference((await toRgba(sharp(bytes))).data, expected.data).psnr).toBeGreaterThan(45);
});

test("a format's longest side is enforced before decoding", async () => {
  const wide = await fromRgba(paint(16_384, 1, () => [0, 0, 0]))
    .png()
    .toBuffer();
  await expect(compress({ format: "webp" }, wide)).rejects.toMatchObject({
    code: "too-large",
    message: expect.stringMatching(/16383/),
  });
});

describe("an animation", () => {
  test("goes through every stage frame by frame, with its timing", async () => {
    const file = await animated("gif");
    const stages = pipeline()
      .rotate(90)
      .resize({ width: 30, height: 50, fit: "contain", background: "red" })
      .sepia()
      .blur(3)
      .sharpen();
    const result = await run(stages.crop({ left: 1, top: 2, width: 20, height: 20 }).flip("vertical"), file);
    expect(await sharp(result.bytes).metadata()).toMatchObject({ pages: 3, delay: [50, 120, 300], loop: 2 });
    for (const page of [0, 1, 2]) {
      const still = await run(
        stages.crop({ left: 1, top: 2, width: 20, height: 20 }).flip("vertical").compress({ format: "rgba" }),
        await sharp(file, { page }).removeAlpha().png().toBuffer(),
      );
      expect(difference((await toRgba(sharp(result.bytes, { page }))).data, still.bytes).largest).toBe(0);
    }
  });

  test.each([{ animated: false }, { format: "jpeg" }])(
    "with %j gives its first frame, and says so",
    async (options) => {
      const result = await compress(options, await animated("webp"));
      expect(result).toMatchObject({ frames: 1, warnings: [expect.stringMatching(/first of 3 frames/)] });
    },
  );
});

describe.each(["jpeg", "png", "webp"])("the metadata of a %s", (format) => {
  const exif = {
    IFD0: { Copyright: "Ana", Make: "Acme" },
    IFD3: { GPSLatitudeRef: "N", GPSLatitude: "51/1 30/1 0/1", GPSLongitudeRef: "W", GPSLongitude: "1/1 0/1 0/1" },
  };
  const tagged = () =>
    fromRgba(opaque).removeAlpha().withExif(exif).withXmp("<x>secret</x>").toFormat(format).toBuffer();

  test.each([{}, { effort: 1 }])("is gone with %j", async (options) => {
    const { bytes } = await compress(options, await tagged());
    expect(Buffer.from(bytes).toString("latin1")).not.toMatch(/Ana|Acme|secret|Exif|EXIF|eXIf/);
  });

  test("is kept only as far as asked", async () => {
    const { bytes } = await compress({ keep: ["copyright", "gps"] }, await tagged());
    const { copyright, gps, make } = (await inspect(bytes)).exif;
    expect({ copyright, gps, make }).toEqual({
      copyright: "Ana",
      gps: { latitude: 51.5, longitude: -1 },
      make: undefined,
    });
    expect((await sharp(bytes).metadata()).exif.includes("Ana")).toBe(true);
  });

  test.each([opaque, paint(40, 40, (x) => Array(3).fill(x * 6))])(
    "keeps a profile or converts from it",
    async (pixels) => {
      const wide = await fromRgba(pixels).removeAlpha().withIccProfile("p3").png().toBuffer();
      for (const keep of [[], ["profile"]]) {
        const { bytes } = await compress({ format, quality: 100, keep }, wide);
        expect((await sharp(bytes).metadata()).icc).toEqual(
          keep.length ? (await sharp(wide).metadata()).icc : undefined,
        );
        expect(difference((await toRgba(sharp(bytes))).data, pixels.data).psnr).toBeGreaterThan(38);
      }
    },
  );
});

describe("compressing alone", () => {
  test.each([
    ["jpeg", { quality: 20, mozjpeg: true }],
    ["png", { palette: true, colors: 40, compressionLevel: 9 }],
    ["webp", { quality: 10 }],
  ])("does not grow a %s, and drops what follows its end", async (format, options) => {
    const file = await fromRgba(photo(300, 200)).removeAlpha().toFormat(format, options).toBuffer();
    const { bytes } = await compress({}, Buffer.concat([file, Buffer.alloc(5000, "video")]));
    expect(bytes.length).toBeLessThanOrEqual(file.length);
    expect((await toRgba(sharp(bytes))).data.equals((await toRgba(sharp(file))).data)).toBe(true);
  });

  test("still sets a file upright, and obeys an option", async () => {
    const small = fromRgba(photo(300, 200)).jpeg({ quality: 10 });
    expect((await compress({ quality: 90 }, await small.toBuffer())).quality).toBe(90);
    const { bytes } = await compress({}, await small.withMetadata({ orientation: 6 }).toBuffer());
    expect(await sharp(bytes).metadata()).toMatchObject({ width: 200, height: 300 });
  });

  test("mends a file that was cut short", async () => {
    const file = await fromRgba(photo(300, 200)).jpeg({ quality: 10 }).toBuffer();
    const { bytes } = await compress({}, file.subarray(0, file.length >> 1), { partial: true });
    expect((await toRgba(sharp(bytes))).height).toBe(200);
  });
});

describe("maxBytes", () => {
  const large = photo(900, 700);

  test.each(["jpeg", "webp"])("in %s lowers the quality, then the size, and uses the allowance", async (format) => {
    const [best, worst] = [await compress({ format }, large), await compress({ format, quality: 50 }, large)];
    const within = (maxBytes) => compress({ format, maxBytes: Math.round(maxBytes) }, large);
    expect((await within(best.bytes.length)).bytes).toEqual(best.bytes);
    for (const share of [0.95, 0.8, 0.6, 0.4, 0.2, 0.08]) {
      const maxBytes = Math.round(best.bytes.length * share);
      const result = await within(maxBytes);
      expect(result.bytes.length).toBeLessThanOrEqual(maxBytes);
      expect(result.bytes.length).toBeGreaterThanOrEqual(0.85 * maxBytes);
      expect(await sharp(result.bytes).metadata()).toMatchObject({ width: result.width, height: result.height });
      if (maxBytes >= worst.bytes.length) expect(result).toMatchObject({ width: 900, warnings: [] });
      else expect(result).toMatchObject({ quality: 50, warnings: [expect.stringMatching(/shrunk from 900x700/)] });
    }
  });

  test("in PNG takes a palette, then shrinks", async () => {
    const paletted = await compress({ format: "png", palette: true }, large);
    expect((await compress({ format: "png", maxBytes: paletted.bytes.length }, large)).bytes).toEqual(paletted.bytes);
    const small = await compress({ format: "png", maxBytes: 9000 }, large);
    expect(small.bytes.length).toBeLessThanOrEqual(9000);
    expect(small.width).toBeLessThan(900);
  });

  test("keeps an animation whole", async () => {
    const { bytes } = await compress({ maxBytes: 1500 }, await animated("gif"));
    expect(bytes.length).toBeLessThanOrEqual(1500);
    expect((await sharp(bytes).metadata()).pages).toBe(3);
  });

  test.each([{ maxBytes: 2000, shrink: false }, { maxBytes: 20 }])("%j is out of reach", async (options) => {
    await expect(compress(options, large)).rejects.toMatchObject({
      code: "too-large",
      message: expect.stringMatching(/is \d+ bytes/),
    });
  });
});

describe("variants", () => {
  const file = fromRgba(photo(800, 600)).jpeg({ quality: 90 }).toBuffer();
  const branches = {
    large: (branch) => branch.resize({ width: 700 }),
    square: (branch) => branch.resize({ width: 90, height: 90, fit: "cover" }).compress({ format: "webp" }),
    gray: (branch) => branch.resize({ width: 200 }).grayscale().compress({ format: "png" }),
  };

  test("each is what its branch alone would give, and the first is the result", async () => {
    const result = await run(pipeline().rotate(90).variants(branches), await file);
    expect(result.bytes).toBe(result.variants.large.bytes);
    for (const [name, branch] of Object.entries(branches)) {
      const alone = await run(branch(pipeline().rotate(90)), await file);
      const { bytes, format, width, height } = result.variants[name];
      expect({ format, width, height }).toEqual({ format: alone.format, width: alone.width, height: alone.height });
      expect(
        difference((await toRgba(sharp(bytes))).data, (await toRgba(sharp(alone.bytes))).data).psnr,
      ).toBeGreaterThan(34);
    }
  });

  test("a failure names its branch", async () => {
    const steps = pipeline().variants({ ...branches, tiny: (branch) => branch.compress({ maxBytes: 10 }) });
    await expect(run(steps, await file)).rejects.toMatchObject({
      code: "too-large",
      message: expect.stringMatching(/variant "tiny"/),
    });
  });
});
