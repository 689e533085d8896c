// What holds of the plug-in interface in every runtime.
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createPool, inspect, PixmillError, pipeline, toFile } from "../../src/index.ts";
import { card, decode, expectCard, expectRefusal, GREEN, OPAQUE, RED, SHOWN, TRANSLUCENT } from "./cards.ts";
import { writeHeic } from "./heif-files.ts";
import { toy } from "./own-codec.js";

const toyFile = (colors = OPAQUE, orientation = 1) => toy.encoder.encode(card(colors)).with(5, orientation);
const decoding = (changes) => ({ ...toy, decoder: { ...toy.decoder, ...changes } });
const encoding = (changes) => ({ ...toy, encoder: { ...toy.encoder, ...changes } });
const toToy = pipeline().compress({ format: "toy" });

function using(options) {
  const pool = createPool({ workers: 1, ...options });
  onTestFinished(() => pool.close());
  return { pool };
}

export function testInterface(createWorker) {
  describe.each([
    ["createPool, with workers", { codecs: [toy] }, "beside workers"],
    ["createPool, without workers", { codecs: [toy], workers: 0 }, "inline"],
    ["serve", { createWorker }, "inline"],
  ])("a codec given to %s", (_, options, place) => {
    test("reads, sets upright and warns, and leaves the input whole", async () => {
      const [file, settings] = [toyFile(OPAQUE, 6), using(options)];
      const description = { format: "toy", type: "image/x-toy", width: 32, height: 64, alpha: true };
      expect(await inspect(file, settings)).toMatchObject(description);
      const picture = await decode(file, settings);
      expect(picture).toMatchObject({ source: { format: "toy", width: 32, height: 64 }, warnings: [place] });
      expectCard(picture, SHOWN[6]);
      expect(file).toEqual(toyFile(OPAQUE, 6));
    });

    test("writes, beside a built-in format", async () => {
      const both = pipeline().variants({
        toy: (branch) => branch.compress({ format: "toy" }),
        png: (branch) => branch.compress({ format: "png" }),
      });
      const result = await both.run(card(TRANSLUCENT), using(options));
      expect(result.bytes).toEqual(toyFile(TRANSLUCENT));
      expect(toFile(result)).toMatchObject({ name: "image.toy", type: "image/x-toy" });
      expectCard(await decode(result.variants.png.bytes), TRANSLUCENT, 0);
    });

    test("reads an overlay", async () => {
      const steps = pipeline().overlay(toyFile()).compress({ format: "png" });
      const { bytes } = await steps.run(card([GREEN, RED, RED, RED]), using(options));
      expectCard(await decode(bytes), OPAQUE, 0);
    });

    test("shrinks to meet maxBytes, and is held to its largest side", async () => {
      const settings = using(options);
      const { bytes, width } = await pipeline().compress({ format: "toy", maxBytes: 3000 }).run(card(), settings);
      expect([bytes.length <= 3000, width < 64]).toEqual([true, true]);
      await expectRefusal(toToy.run(card(OPAQUE, 256, 2), settings), "too-large", /at most 255 pixels a side/);
    });

    test("leaves other formats to be named", async () => {
      const settings = using(options);
      await expectRefusal(decode(new TextEncoder().encode("%PDF-1.7"), settings), "unsupported", /a PDF/);
      await expectRefusal(
        pipeline().compress({ format: "avif" }).run(card(), settings),
        "unsupported",
        /toy.*codecs\/avif/,
      );
    });
  });

  test("an adapter works in a worker file, beside the pool's own codecs", async () => {
    const settings = using({ createWorker, codecs: [{ ...toy, format: "other", decoder: undefined }] });
    const { bytes, warnings } = await pipeline().compress({ format: "other" }).run(writeHeic(card()), settings);
    expect(warnings).toEqual([]);
    expectCard(await decode(bytes, settings), OPAQUE);
  });

  test("a codec that holds its worker's thread is not taken for dead", async () => {
    const result = await pipeline()
      .compress({ format: "sluggish" })
      .run(card(), using({ createWorker, maxSilence: 1000 }));
    expect(result.bytes).toHaveLength(1);
  });

  test("limits are checked before a codec is asked to decode", async () => {
    const spy = vi.fn();
    const readHeader = () => ({ width: 64, height: 32, alpha: false, memory: 2 ** 24, exif: new Uint8Array(100) });
    const settings = using({ codecs: [decoding({ readHeader, decode: spy })] });
    for (const limits of [{ pixels: 2047 }, { memory: 2 ** 24 }, { metadataBytes: 99 }]) {
      await expectRefusal(decode(toyFile(), { ...settings, limits }), "too-large", new RegExp(Object.keys(limits)[0]));
    }
    expect(spy).not.toHaveBeenCalled();
  });

  test("a side that WebP cannot hold is refused before anything is decoded", async () => {
    const spy = vi.fn();
    for (const size of [
      { width: 16_384, height: 1 },
      { width: 1, height: 16_384 },
    ]) {
      const settings = using({ codecs: [decoding({ readHeader: () => ({ ...size, alpha: false }), decode: spy })] });
      await expectRefusal(pipeline().compress({ format: "webp" }).run(toyFile(), settings), "too-large", /16383/);
    }
    expect(spy).not.toHaveBeenCalled();
  });

  test("an encoder gets the options, and flattened pixels unless it holds alpha", async () => {
    const encode = vi.fn(() => new Uint8Array(1));
    const steps = pipeline().compress({ format: "toy", quality: 33, effort: 7, background: "black" });
    await steps.run(card(TRANSLUCENT), using({ codecs: [encoding({ alpha: false, encode })] }));
    const [[pixels, options]] = encode.mock.calls;
    expect(options).toMatchObject({ quality: 33, effort: 7, lossless: false, subsampling: "4:2:0" });
    expectCard(pixels, [RED, GREEN, [20, 30, 100, 255], [100, 100, 100, 255]], 1);
  });

  test("an animation's first frame is kept, with a warning", async () => {
    const readHeader = () => ({ width: 64, height: 32, alpha: false, animated: true, frames: 5, library() {} });
    const settings = using({ codecs: [decoding({ readHeader })] });
    expect((await inspect(toyFile(), settings)).frames).toBe(5);
    const { frames, warnings } = await decode(toyFile(), settings);
    expect([frames, warnings[0]]).toEqual([1, expect.stringMatching(/first frame/)]);
  });

  test("an abort reaches the codec", async () => {
    const controller = new AbortController();
    const heard = vi.fn();
    const hang = (_, { signal }) => {
      signal.addEventListener("abort", heard);
      controller.abort(new Error("Enough."));
      return new Promise(() => {});
    };
    const settings = using({ codecs: [decoding({ decode: hang })] });
    await expect(decode(toyFile(), { ...settings, signal: controller.signal })).rejects.toThrow("Enough.");
    expect(heard).toHaveBeenCalled();
    expectCard(await decode(card(), settings), OPAQUE);
  });

  const throwing = (error) => () => {
    throw error;
  };
  const fail = throwing(new Error("No."));

  test.each([
    ["matches throws", decoding({ matches: fail }), "corrupt", /toy codec failed.*No\./],
    ["readHeader throws", decoding({ readHeader: fail }), "corrupt", /toy codec failed.*No\./],
    ["decode throws", decoding({ decode: fail }), "corrupt", /toy codec failed.*No\./],
    [
      "decode gives its own code",
      decoding({ decode: throwing(new PixmillError("truncated", "Short.")) }),
      "truncated",
      /^Short/,
    ],
    ["encode throws", encoding({ encode: fail }), "unsupported", /toy codec failed.*No\./],
    ["the header has no size", decoding({ readHeader: () => ({}) }), "invalid-option", /toy header\.width/],
    ["the pixels are of another size", decoding({ decode: () => card(OPAQUE, 8, 8) }), "corrupt", /8x8.*64x32/],
    ["the pixels are not RGBA", decoding({ decode: () => ({ ...card(), height: 3 }) }), "invalid-option", /toy pixels/],
    [
      "the file is no Uint8Array",
      encoding({ encode: () => new ArrayBuffer(4) }),
      "invalid-option",
      /toy file must be a Uint8Array/,
    ],
  ])("when %s, the error says so and the pool goes on", async (_, codec, code, message) => {
    const settings = using({ codecs: [codec] });
    await expectRefusal(toToy.run(toyFile(), settings), code, message);
    expectCard(await decode(card(), settings), OPAQUE);
  });

  test.each([
    ["heic", /codecs\[0\] must be a codec/],
    [{ ...toy, format: "TOY" }, /codecs\[0\]\.format/],
    [decoding({ matches: undefined }), /decoder\.matches must be a function/],
    [{ ...toy, format: "jpeg" }, /built in/],
  ])("a wrong codec is refused at once (%#)", (codec, message) => {
    expect(() => createPool({ codecs: [codec] })).toThrow(message);
  });
}
