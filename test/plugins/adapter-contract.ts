// What holds of the adapters, with their real libraries, in every runtime.
import { afterAll, describe, expect, test } from "vitest";
import { writeBox } from "../../src/codecs/heif/boxes.ts";
import { addMetadata } from "../../src/codecs/heif/write.ts";
import { ascii, concat } from "../../src/image/bytes.ts";
import { tag, word, writeProfile } from "../../src/image/icc/write.ts";
import { createPool, inspect, PixmillError, pipeline } from "../../src/index.ts";
import { profileOf } from "../../src/plugins/cicp.ts";
import {
  card,
  decode,
  expectCard,
  expectRefusal,
  GRAY,
  grays,
  IN_P3,
  OPAQUE,
  premultiply,
  RED,
  SHOWN,
  TRANSLUCENT,
} from "./cards.ts";
import { clap, edit, ispe, nclx, property, TRANSFORMS, withProperties, writeHeic } from "./heif-files.ts";
import { BLACK, HLG, jxlHeader, LINEAR, P3, PQ, REC_2020, withHeader } from "./jxl-files.ts";

const ORIENTATIONS = [1, 2, 3, 4, 5, 6, 7, 8];
/** A TIFF structure whose fields are the orientation 6 and the copyright "Ada". */
const EXIF = ascii("MM\0*\0\0\0\b\0\x02\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\x82\x98\0\x02\0\0\0\x04Ada\0\0\0\0\0");

function noise(width, height) {
  let state = 1;
  const next = () => {
    state = Math.imul(state, 1664525) + 1013904223;
    return state >>> 24;
  };
  return { data: Uint8Array.from({ length: width * height * 4 }, next), width, height };
}

export function testAdapters({ avif, heic, jxl }) {
  const pool = createPool({ workers: 1, codecs: [avif, heic, jxl] });
  afterAll(() => pool.close());
  const read = (file, options = {}) => decode(file, { pool, ...options });
  const write = async (input, options) => (await pipeline().compress(options).run(input, { pool })).bytes;
  const writers = {
    heic: async (pixels) => writeHeic(pixels),
    avif: (pixels) => write(pixels, { format: "avif", quality: 95, subsampling: "4:4:4", effort: 0 }),
    jxl: (pixels) => write(pixels, { format: "jxl", lossless: true, effort: 0 }),
  };

  describe.each(Object.keys(writers))("reading %s", (format) => {
    const fileOf = writers[format];

    test("gives the picture with its alpha, and by default a PNG", async () => {
      const file = await fileOf(card(TRANSLUCENT));
      expect(await inspect(file, { pool })).toMatchObject({ format, width: 64, height: 32, alpha: true, frames: 1 });
      const result = await pipeline().compress().run(file, { pool });
      expect(result).toMatchObject({ format: "png", source: { format }, warnings: [] });
      expectCard(await read(result.bytes), TRANSLUCENT);
    });

    test("gives the same pixels without workers", async () => {
      const file = await fileOf(card());
      const inline = await read(file, { pool: createPool({ workers: 0, codecs: [avif, heic, jxl] }) });
      expect(inline.data).toEqual((await read(file)).data);
    });

    test.each([{ pixels: 2047 }, { memory: 2 ** 20 }])("is refused past the limit %o", async (limits) => {
      await expectRefusal(read(await fileOf(card()), { limits }), "too-large", /limits\.(pixels|memory)/);
    });

    test("fails wherever the file is cut", async () => {
      const file = await fileOf(noise(32, 32));
      for (const length of [40, 100, file.length >> 1, file.length - 1]) {
        await expectRefusal(read(file.subarray(0, length)), format === "jxl" ? "corrupt" : "truncated", /cut short/);
      }
    });

    test("gives a result or a clear error for any damage, and the next file is unharmed", async () => {
      const file = await fileOf(card(TRANSLUCENT));
      const { data } = noise(10, 1);
      for (let i = 0; i < data.length; i += 2) {
        const damaged = file.with(12 + ((data[i] * 3) % (file.length - 12)), data[i + 1]);
        await read(damaged).catch((error) => {
          expect(error).toBeInstanceOf(PixmillError);
          expect(["corrupt", "truncated", "unsupported", "too-large"]).toContain(error.code);
        });
      }
      expectCard(await read(file), TRANSLUCENT);
    });
  });

  describe.each(["heic", "avif"])("the container of %s", (format) => {
    const fileOf = async (colors, ...properties) => withProperties(await writers[format](card(colors)), ...properties);

    test("an opaque picture becomes a JPEG", async () => {
      expect(
        await pipeline()
          .compress()
          .run(await fileOf(OPAQUE), { pool }),
      ).toMatchObject({ format: "jpeg" });
    });

    test.each(ORIENTATIONS)("orientation %i comes out upright, and EXIF's adds nothing", async (orientation) => {
      const file = addMetadata(await fileOf(OPAQUE, ...TRANSFORMS[orientation]), { exif: EXIF });
      const size = orientation > 4 ? { width: 32, height: 64 } : { width: 64, height: 32 };
      expect(await inspect(file, { pool })).toMatchObject({ ...size, exif: { copyright: "Ada" } });
      expectCard(await read(file), SHOWN[orientation]);
    });

    test("alpha turns with the picture", async () => {
      expectCard(await read(await fileOf(TRANSLUCENT, ...TRANSFORMS[3])), TRANSLUCENT.toReversed());
    });

    test("premultiplied alpha is divided out", async () => {
      const file = edit(await fileOf(premultiply(TRANSLUCENT)), (_, links) =>
        links.push({ type: "prem", from: 1, to: [2] }),
      );
      expectCard(await read(file), TRANSLUCENT, 6);
    });

    test("the clean aperture crops before the turn", async () => {
      const picture = await read(await fileOf(OPAQUE, clap(32, 16, -16, -8), ...TRANSFORMS[6]));
      expect(picture).toMatchObject({ width: 16, height: 32 });
      expectCard(picture, [RED, RED, RED, RED]);
    });

    test("a profile or code points are converted to sRGB, or kept", async () => {
      const icc = profileOf({ primaries: 12, transfer: 13 });
      for (const file of [await fileOf(IN_P3, nclx(12, 13)), addMetadata(await fileOf(IN_P3), { icc })]) {
        expectCard(await read(file), OPAQUE);
        expect((await inspect(await write(file, { keep: ["profile"] }))).profile).toBe("Display P3");
      }
    });

    test("a grey profile is applied", async () => {
      const icc = writeProfile("GRAY", "XYZ ", { kTRC: tag("curv", word(0)) });
      const picture = await read(addMetadata(await fileOf(grays(0, 55, 128, 255)), { icc }));
      expect(picture.warnings).toEqual([]);
      expectCard(picture, grays(0, 128, 188, 255));
    });

    test("HDR is tone mapped", async () => {
      // In PQ these are 0, 20, 203 and 1000 nits: black, a tenth of paper white, paper white, and the peak.
      expectCard(await read(await fileOf(grays(0, 91, 148, 192), nclx(9, 16))), grays(0, 89, 226, 255));
      // In HLG, 38% is a grey card of 26 nits, and 75% is paper white.
      expectCard(await read(await fileOf(grays(0, 97, 191, 255), nclx(9, 18))), grays(0, 100, 226, 255));
    });

    test("metadata is dropped unless it is kept, and counts against its limit", async () => {
      const file = addMetadata(await fileOf(OPAQUE), { exif: EXIF });
      expect((await inspect(await write(file, {}))).exif).toEqual({ orientation: 1 });
      const kept = await write(file, { keep: ["copyright"] });
      expect(await inspect(kept)).toMatchObject({ width: 64, exif: { copyright: "Ada" } });
      await expectRefusal(read(file, { limits: { metadataBytes: 20 } }), "too-large", /metadataBytes/);
    });

    test("a vast size is refused from the header, even behind a small aperture", async () => {
      await expectRefusal(
        read(await fileOf(OPAQUE, ispe(20_000, 20_000), clap(8, 8, 0, 0))),
        "too-large",
        /20000x20000/,
      );
    });

    test("a colour matrix that the library lacks is named", async () => {
      await expectRefusal(read(await fileOf(OPAQUE, nclx(1, 13, 14))), "unsupported", /matrix 14/);
    });
  });

  describe("HEIC", () => {
    test.each([{ tiled: true }, { depth: 10 }, { tiled: true, depth: 10 }])("with %o is read", async (options) => {
      expectCard(await read(writeHeic(card(), options)), OPAQUE);
    });

    test("in 10-bit HDR is tone mapped", async () => {
      const file = withProperties(writeHeic(card(grays(0, 97, 191, 255)), { depth: 10 }), nclx(9, 18));
      expectCard(await read(file), grays(0, 100, 226, 255));
    });

    test("with a ruined tile fails", async () => {
      const file = edit(writeHeic(card(), { tiled: true }), (_grid, _links, items) => items[3].extents[0].fill(0));
      await expectRefusal(read(file), "corrupt");
    });

    test("with unknown code points is taken for sRGB", async () => {
      expectCard(await read(withProperties(writeHeic(card()), nclx(3, 3))), OPAQUE);
    });

    test("that holds another coding is unsupported", async () => {
      const file = edit(writeHeic(card()), (primary) => {
        Object.assign(primary, { type: "av01", properties: [ispe(64, 32), property("av1C", [0x81, 0, 0x0c, 0])] });
      });
      await expectRefusal(read(file), "unsupported", /Export it as JPEG/);
    });
  });

  test("an AVIF that is far larger than it says is stopped", async () => {
    const file = await write(card(OPAQUE, 4000, 3000), { format: "avif", effort: 0 });
    await expectRefusal(read(withProperties(file, ispe(8, 8))), "too-large", /stated size/);
  });

  describe("JPEG XL", () => {
    const fileOf = async (colors, header) => withHeader(await writers.jxl(card(colors)), header);

    test.each(ORIENTATIONS)("orientation %i comes out upright", async (orientation) => {
      expectCard(await read(await fileOf(OPAQUE, { orientation })), SHOWN[orientation]);
    });

    test("in Display P3 is converted to sRGB", async () => {
      expectCard(await read(await fileOf(IN_P3, { primaries: P3 })), OPAQUE);
    });

    test("premultiplied alpha is divided out, in the file's own light", async () => {
      expectCard(await read(await fileOf(premultiply(TRANSLUCENT), { premultiplied: true })), TRANSLUCENT);
      const linear = await fileOf([GRAY, GRAY, [64, 64, 64, 128], GRAY], { premultiplied: true, transfer: LINEAR });
      expectCard(await read(linear), grays(188, 188, 188, 188).with(2, [188, 188, 188, 128]));
    });

    test.each([
      [{ primaries: REC_2020, transfer: PQ }, /HDR/],
      [{ primaries: REC_2020, transfer: HLG }, /HDR/],
      [{ channel: BLACK }, /CMYK/],
    ])("with %o is refused, as it would come out wrong", async (header, message) => {
      await expectRefusal(read(await fileOf(OPAQUE, header)), "unsupported", message);
    });

    test("split among boxes is read", async () => {
      const stream = await fileOf(premultiply(TRANSLUCENT), { premultiplied: true });
      const start = [writeBox("JXL ", ascii("\r\n\x87\n")), writeBox("ftyp", ascii("jxl \0\0\0\0jxl "))];
      const parts = [
        writeBox("jxlp", [0, 0, 0, 0], stream.slice(0, 3)),
        writeBox("jxlp", [128, 0, 0, 1], stream.slice(3)),
      ];
      expectCard(await read(concat([...start, ...parts])), TRANSLUCENT);
    });

    test("of a vast size is refused from the header", async () => {
      await expectRefusal(read(jxlHeader({ side: 2 ** 30, animated: true })), "too-large", /1073741824x1073741824/);
    });
  });

  describe.each(["avif", "jxl"])("writing %s", (format) => {
    test.each([
      [1, 1],
      [3, 17],
      [65, 2],
    ])("works at %i x %i", async (width, height) => {
      const result = await pipeline()
        .compress({ format })
        .run(card([RED, RED, RED, RED], width, height), { pool });
      expect(result).toMatchObject({ format, type: `image/${format}`, width, height, quality: 80 });
      expectCard(await read(result.bytes), [RED, RED, RED, RED], 8);
    });

    test("keeps alpha", async () => {
      expectCard(await read(await write(card(TRANSLUCENT), { format })), TRANSLUCENT, 8);
    });

    test("lossless comes back", async () => {
      const pixels = noise(24, 24);
      const { data } = await read(await write(pixels, { format, lossless: true }));
      // The JPEG XL library's decoder goes through floats and a profile.
      expect(Math.max(...pixels.data.map((value, i) => Math.abs(value - data[i])))).toBeLessThanOrEqual(
        format === "jxl" ? 1 : 0,
      );
    });

    test("meets maxBytes", async () => {
      const maxBytes = Math.floor((await write(noise(48, 48), { format, effort: 0 })).length * 0.9);
      const result = await pipeline().compress({ format, effort: 0, maxBytes }).run(noise(48, 48), { pool });
      expect(result.bytes.length).toBeLessThanOrEqual(maxBytes);
      expect(result.quality).toBeLessThan(80);
    });

    test("keeps what is asked for, and the colours stay right", async () => {
      const source = addMetadata(withProperties(writeHeic(card(IN_P3)), nclx(12, 13)), { exif: EXIF });
      const steps = pipeline().compress({ format, quality: 95, keep: ["copyright", "profile"] });
      const { bytes, warnings } = await steps.run(source, { pool });
      const { exif, profile } = await inspect(bytes, { pool });
      expect(exif).toEqual({ orientation: 1, copyright: "Ada" });
      expect([profile, warnings]).toEqual(
        format === "avif" ? ["Display P3", []] : [undefined, [expect.stringMatching(/converted to sRGB/)]],
      );
      expectCard(await read(bytes), OPAQUE, 6);
    });
  });

  test("the calling thread goes on while a library works, and an abort stops the library", async () => {
    const controller = new AbortController();
    // Minutes of work. A timer can fire in the midst of it only if it is on another thread.
    const encode = (...args) => {
      setTimeout(() => controller.abort(new Error("Enough.")), 1000);
      return avif.encoder.encode(...args);
    };
    const own = createPool({ workers: 1, codecs: [{ ...avif, encoder: { ...avif.encoder, encode } }] });
    await writers.avif(card());
    const slow = pipeline()
      .compress({ format: "avif", effort: 10 })
      .run(noise(1000, 1000), { pool: own, signal: controller.signal });
    await expect(slow).rejects.toThrow("Enough.");
    own.close();
    expectCard(await read(await writers.avif(card())), OPAQUE);
  });
}
