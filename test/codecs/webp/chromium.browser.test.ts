import * as fc from "fast-check";
import { expect, test } from "vitest";
import { draw, film, KINDS } from "./drawings.ts";
import { toWebp } from "./write-webp.ts";

const kind = fc.constantFrom(...Object.keys(KINDS));
const side = fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 70 }));

/** A canvas multiplies colour by alpha, so only alpha, and the colour of opaque pixels, come back as they were. */
const comparable = (data, lossless) =>
  Uint8Array.from(data, (value: number, i) => (i % 4 === 3 || (lossless && data[i | 3] === 255) ? value : 0));

async function open(data, { width, height }) {
  const decoder = new ImageDecoder({ data, type: "image/webp" });
  await decoder.tracks.ready;
  const { frameCount, repetitionCount } = decoder.tracks.selectedTrack;
  const context = new OffscreenCanvas(width, height * frameCount).getContext("2d", { willReadFrequently: true });
  const durations = [];
  for (let frameIndex = 0; frameIndex < frameCount; frameIndex++) {
    const { image } = await decoder.decode({ frameIndex });
    expect([image.displayWidth, image.displayHeight]).toEqual([width, height]);
    context.drawImage(image, 0, frameIndex * height);
    durations.push(image.duration / 1000);
    image.close();
  }
  decoder.close();
  return { data: context.getImageData(0, 0, width, height * frameCount).data, durations, plays: repetitionCount + 1 };
}

async function expectShown(pixels, options) {
  const shown = await open(await toWebp(pixels, options), pixels);
  expect(comparable(shown.data, options.lossless).join()).toBe(comparable(pixels.data, options.lossless).join());
  return shown;
}

test("Chromium shows every still that we write", async () => {
  const property = fc.asyncProperty(
    kind,
    side,
    side,
    fc.boolean(),
    fc.nat(10),
    async (kind, width, height, lossless, effort) => {
      await expectShown(draw(kind, width, height), { lossless, effort });
    },
  );
  await fc.assert(property, {
    seed: 1,
    numRuns: 80,
    examples: [
      ["noise", 1, 1, true, 4],
      ["noise", 1, 1, false, 4],
    ],
  });
});

test("Chromium plays every animation that we write", async () => {
  const extent = fc.nat(30);
  const patches = fc.array(fc.record({ kind, left: extent, top: extent, width: extent, height: extent }), {
    minLength: 2,
    maxLength: 2,
  });
  const animation = { durations: [20, 750, 40], plays: 3 };
  const property = fc.asyncProperty(
    kind,
    side,
    side,
    patches,
    fc.boolean(),
    async (kind, width, height, patches, lossless) => {
      expect(await expectShown(film(kind, width, height, patches), { lossless, animation })).toMatchObject(animation);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 40 });
});
