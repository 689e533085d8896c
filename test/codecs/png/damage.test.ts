import zlib from "node:zlib";
import { expect, test } from "vitest";
import { png } from "../../../src/codecs/png/index.ts";
import { PixmillError } from "../../../src/errors/pixmill-error.ts";
import { paint, random } from "../../support/pictures.ts";
import { createWorkspace } from "../../support/workspace.ts";
import { decode, same } from "./run-png.ts";
import { assemble, chunk, chunksOf, scanlines, split, words, writeApng, writePng } from "./write-png.ts";

const samplesAt = (x, y) => [(x * y) % 256, x * 5, (x ^ y) * 3];
const picture = { width: 40, height: 50, colorType: 2, samplesAt };
const pixels = paint(40, 50, samplesAt).data;
const rows = scanlines(picture);
const stream = zlib.deflateSync(rows);
const whole = writePng(picture);

const withStream = (data) => assemble(picture, [chunk("IDAT", data)]);
const flipped = (bytes, at) => Buffer.from(Array.from(bytes).with(at, bytes.at(at) ^ 16));
const profile = (deflated) => chunk("iCCP", Buffer.concat([Buffer.from("p\0\0"), deflated]));

test.each([
  ["no end chunk", whole.subarray(0, -12)],
  ["bytes after the end", Buffer.concat([whole, Buffer.from("more")])],
  ["no zlib checksum", withStream(stream.subarray(0, -4))],
  ["bytes after the zlib stream", withStream(Buffer.concat([stream, Buffer.alloc(70_000, 7)]))],
  ["surplus rows", withStream(zlib.deflateSync(Buffer.concat([rows, Buffer.alloc(1e6)])))],
  [
    "empty and scattered data chunks",
    assemble(
      picture,
      split(stream, 99).flatMap((part) => [chunk("IDAT"), part, chunk("tEXt")]),
    ),
  ],
  ["a damaged text chunk", writePng(picture, [flipped(chunk("tEXt", Buffer.from("a\0b")), -1)])],
  ["a transparency of the wrong length", writePng(picture, [chunk("tRNS", Buffer.alloc(3))])],
])("accepts %s, as browsers do", async (_, bytes) => {
  const { data, warnings } = await decode(bytes);
  expect(same(data, pixels)).toBe(true);
  expect(warnings).toEqual([]);
});

test("shows an index past the palette as black", async () => {
  const bytes = writePng({ width: 2, height: 1, colorType: 3, samplesAt: (x) => [x * 9] }, [
    chunk("PLTE", Buffer.from([5, 6, 7])),
  ]);
  expect([...(await decode(bytes)).data]).toEqual([5, 6, 7, 255, 0, 0, 0, 255]);
});

test("warns of damaged metadata, and goes on without it", async () => {
  const before = [profile(Buffer.from("not deflate")), flipped(chunk("eXIf", Buffer.from("MM\0*")), -1)];
  const { icc, exif, warnings } = await decode(writePng(picture, before));
  expect([icc, exif, warnings.length]).toEqual([undefined, undefined, 2]);
});

test.each([
  ["corrupt", /text mode/, flipped(whole, 4)],
  ["corrupt", /header fails its checksum/, flipped(whole, 18)],
  ["corrupt", /colour type 2 of 4 bits/, assemble({ ...picture, depth: 4 }, [])],
  ["corrupt", /size is 0x50/, assemble({ ...picture, width: 0 }, [])],
  ["corrupt", /no image data/, assemble(picture, [])],
  ["corrupt", /no palette/, writePng({ ...picture, colorType: 3, samplesAt: () => [0] })],
  ["truncated", /cut short/, whole.subarray(0, 35)],
  ["unsupported", /ABCD/, writePng(picture, [chunk("ABCD")])],
  ["unsupported", /CgBI/, Buffer.concat([whole.subarray(0, 8), chunk("CgBI"), whole.subarray(8)])],
])("refuses as %s, with %s, a file that has nothing to show", async (code, message, bytes) => {
  await expect(decode(bytes, { partial: true })).rejects.toMatchObject({
    code,
    message: expect.stringMatching(message),
  });
});

test.each([
  ["corrupt", /IDAT chunk fails its checksum/, flipped(whole, -13), 50],
  ["corrupt", /pixels fail their checksum/, withStream(flipped(stream, -1)), 50],
  ["corrupt", /too few pixels/, withStream(zlib.deflateSync(rows.subarray(0, 121 * 20 + 7))), 20],
  ["corrupt", /unknown filter/, withStream(zlib.deflateSync(flipped(rows, 121 * 21))), 21],
  ["corrupt", /cannot be decompressed/, withStream(flipped(stream, 0)), 0],
  ["truncated", /cut short/, withStream(zlib.deflateSync(rows, { level: 0 })).subarray(0, 48 + 121 * 33), 33],
])("fails as %s, with %s, or else gives the rows that are there", async (code, message, bytes, present) => {
  await expect(decode(bytes)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  const { data, warnings } = await decode(bytes, { partial: true });
  expect(warnings[0]).toMatch(message);
  expect(same(data, paint(40, 50, (x, y) => (y < present ? samplesAt(x, y) : [0, 0, 0])).data)).toBe(true);
});

test("an interlaced file that is cut short gives a coarse picture, with no holes", async () => {
  const flat = { ...picture, interlaced: true, samplesAt: () => [9, 99, 199] };
  const bytes = assemble(flat, [chunk("IDAT", zlib.deflateSync(scanlines(flat), { level: 0 }))]);
  const { data } = await decode(bytes.subarray(0, 1000), { partial: true });
  expect(same(data, paint(40, 50, flat.samplesAt).data)).toBe(true);
});

const animated = writeApng(
  picture,
  [0, 1, 2].map((i) => ({ width: 40 - i, height: 50, left: i, colorAt: samplesAt })),
);

test("an animation that is cut between frames fails, or else gives the whole ones", async () => {
  const cut = animated.subarray(0, animated.lastIndexOf("fcTL") - 4);
  await expect(decode(cut)).rejects.toMatchObject({ code: "truncated" });
  expect((await decode(cut, { partial: true })).shape.frames).toBe(2);
});

test.each([
  [3e6, /metadataBytes/],
  [2e6, /metadataBytes/],
  [0, /far past the 0 bytes/],
])("refuses a profile that inflates past the limit, and states %i bytes", async (stated, message) => {
  const bytes = writePng(picture, [profile(zlib.deflateSync(Buffer.concat([words(stated)], 3e6)))]);
  const refusal = { code: "too-large", message: expect.stringMatching(message) };
  await expect(decode(bytes, { limits: { metadataBytes: 2e6 } })).rejects.toMatchObject(refusal);
});

test("any change to a file, with its CRCs made good, gives a picture or a PixmillError", async () => {
  const next = random(1);
  const pick = (list) => list[Math.floor(next() * list.length)];
  const indexed = {
    width: 33,
    height: 20,
    colorType: 3,
    depth: 2,
    interlaced: true,
    samplesAt: (x, y) => [(x * y) % 4],
  };
  const files = [
    whole,
    animated,
    writePng(indexed, [chunk("PLTE", Buffer.alloc(12, 3)), chunk("tRNS", Buffer.alloc(2))]),
  ];
  const workspace = await createWorkspace({ partial: true, limits: { memory: 2 ** 24 } });
  let decoded = 0;
  for (let round = 0; round < 1500; round++) {
    const chunks = chunksOf(pick(files));
    const { data } = pick(chunks.slice(0, -1));
    // Mostly near the start, where the codes are described.
    data[Math.floor(next() ** 3 * data.length)] ^= 1 << Math.floor(next() * 8);
    const bytes = Buffer.concat([whole.subarray(0, 8), ...chunks.map((it) => chunk(it.type, it.data))]);
    try {
      const source = await png.open(bytes, workspace.limits);
      if (source.width * source.height < 1e5) await source.decode(workspace, { frames: 3 }).run();
      decoded++;
    } catch (error) {
      if (!(error instanceof PixmillError)) throw error;
    }
    const { arena } = workspace;
    expect(arena.bytes(arena.allocate(4096), 4096).some(Boolean)).toBe(false);
    arena.release();
  }
  expect(decoded).toBeGreaterThan(500);
});
