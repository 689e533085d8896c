import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodeLossy, readLossySize } from "../../../../src/codecs/webp/lossy/index.ts";
import { PixmillError } from "../../../../src/errors/pixmill-error.ts";
import { difference, paint, photo, random } from "../../../support/pictures.ts";
import { createWorkspace } from "../../../support/workspace.ts";
import { decode, decodeWithSharp, encodeWithSharp } from "./frames.ts";
import { randomFrame } from "./random-frame.ts";

/** One wrong sample would spread through prediction, so this leaves room only for rounding to RGB. */
async function expectSameAsSharp(payload) {
  const [ours, theirs] = [await decode(payload), await decodeWithSharp(payload)];
  expect([ours.width, ours.height]).toEqual([theirs.width, theirs.height]);
  expect(difference(ours.data, theirs.data).largest).toBeLessThanOrEqual(3);
}

describe("decoding agrees with libwebp", () => {
  test("on what it encodes, at any size and quality", () => {
    const side = fc.integer({ min: 1, max: 90 });
    const agrees = fc.asyncProperty(side, side, fc.integer({ min: 1, max: 100 }), async (width, height, quality) =>
      expectSameAsSharp(await encodeWithSharp(photo(width, height, { seed: quality }), { quality })),
    );
    return fc.assert(agrees, { seed: 1, numRuns: 40 });
  });

  test("with every filter, segment option and count of partitions", async () => {
    for (let seed = 0; seed < 64; seed++) await expectSameAsSharp(randomFrame(seed));
  });

  test("on a partition that is read a window at a time", async () => {
    const next = random(2);
    const noise = paint(640, 480, () => [next() * 255, next() * 255, next() * 255]);
    const payload = await encodeWithSharp(noise, { quality: 100, effort: 0 });
    expect(payload.length).toBeGreaterThan(2 * 2 ** 17);
    await expectSameAsSharp(payload);
  });

  test("as full-range planes", async () => {
    const payload = await encodeWithSharp(photo(131, 77));
    const planar = await decode(payload, { layout: "ycc420" });
    expect(difference(planar.data, (await decodeWithSharp(payload)).data).psnr).toBeGreaterThan(48);
  });
});

test("what decoding holds does not grow with height", async () => {
  const held = async (height) => {
    const workspace = await createWorkspace();
    const payload = await encodeWithSharp(
      paint(1000, height, () => [9, 99, 199]),
      { effort: 0 },
    );
    await decodeLossy(workspace, payload).run();
    return workspace.arena.used - payload.length;
  };
  expect(await held(2000)).toBeLessThan((await held(100)) + 1000);
});

describe("damage", async () => {
  const payload = await encodeWithSharp(photo(96, 160), { quality: 90 });
  const changed = (offset, ...bytes) => Uint8Array.from(payload, (byte, at) => bytes[at - offset] ?? byte);

  test.each([
    ["a short tag", payload.subarray(0, 9), "truncated"],
    ["an inter frame", changed(0, payload[0] | 1), "corrupt"],
    ["an unknown version", changed(0, payload[0] | 8), "corrupt"],
    ["a wrong start code", changed(4, 0), "corrupt"],
    ["no width", changed(6, 0, 0), "corrupt"],
  ])("%s is refused from the tag", (_, bytes, code) => {
    expect(() => readLossySize(bytes)).toThrow(expect.objectContaining({ code }));
  });

  test("a frame that is cut short fails", async () => {
    for (const length of [10, 40, payload.length >> 1, payload.length - 8]) {
      await expect(decode(payload.subarray(0, length))).rejects.toMatchObject({ code: "truncated" });
    }
  });

  test("`partial` keeps the rows that are there, and makes the rest grey", async () => {
    const workspace = await createWorkspace({ partial: true });
    const { data } = await decode(payload.subarray(0, payload.length * 0.6), { workspace });
    const whole = await decode(payload);
    expect(data.subarray(0, 96 * 40 * 4)).toEqual(whole.data.subarray(0, 96 * 40 * 4));
    expect([...data.subarray(-4)]).toEqual([130, 130, 130, 255]);
    expect([...workspace.warnings]).toEqual([expect.stringContaining("ends at row")]);
  });

  test("any mutation gives a picture or a PixmillError, and writes only where it allocated", async () => {
    const workspace = await createWorkspace({ partial: true });
    const { arena } = workspace;
    const expected = await decode(payload);
    const next = random(3);
    for (let round = 0; round < 300; round++) {
      const bytes = Uint8Array.from(payload);
      for (let count = 0; count < 3; count++) bytes[Math.floor(next() ** 3 * bytes.length)] = next() * 256;
      bytes[7] = bytes[9] = 0;
      await decode(bytes, { workspace }).catch((error) => expect(error).toBeInstanceOf(PixmillError));
      expect(arena.bytes(arena.allocate(20_000), 20_000).some(Boolean)).toBe(false);
      arena.release();
    }
    expect(await decode(payload, { workspace })).toEqual(expected);
  });
});
