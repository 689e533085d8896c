import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PixmillError } from "../../../src/errors/pixmill-error.ts";
import { fromRgba, photo } from "../../support/pictures.ts";
import { createWorkspace } from "../../support/workspace.ts";
import { decodePlanes, markers, samplesOf, splice } from "./decoding.ts";
import { invent, write } from "./writer.ts";

const [SOF0, DHT, SOS, DQT] = [0xc0, 0xc4, 0xda, 0xdb];
const save = (width, height, options) => fromRgba(photo(width, height)).jpeg(options).toBuffer();
const baseline = await save(120, 90, { optimiseCoding: false });
const progressive = await save(120, 90, { progressive: true });
const long = await save(900, 700, { quality: 97 });
const restarts = write(invent({ width: 64, height: 128 }), { interval: 8 });
const files = Object.entries({ baseline, progressive, long, restarts });

const failure = (bytes, options) =>
  decodePlanes(bytes, options).then(
    () => "accepted",
    ({ code }) => code,
  );

describe("what browsers show is accepted", () => {
  const changes = {
    "no end marker": (bytes) => bytes.subarray(0, -2),
    "half an end marker": (bytes) => bytes.subarray(0, -1),
    "another file after the end": (bytes) => Buffer.concat([bytes, progressive]),
    "another file in place of the end marker": (bytes) => Buffer.concat([bytes.subarray(0, -2), progressive]),
    "stray bytes before the end marker": (bytes) => splice(bytes, bytes.length - 2, 0, [1, 2, 3]),
    "stray bytes between segments": (bytes) => splice(bytes, markers(bytes, DHT)[0], 0, [0, 7, 0xff, 0, 9]),
    "fill before a marker": (bytes) => splice(bytes, markers(bytes, SOS).at(-1), 0, [0xff, 0xff]),
  };
  test.each(Object.entries(changes))("%s", async (_, change) => {
    for (const [, bytes] of files) expect((await samplesOf(change(bytes))) === (await samplesOf(bytes))).toBe(true);
  });

  test("nonsense for a baseline scan's band", async () => {
    expect(await samplesOf(splice(baseline, markers(baseline, SOS)[0] + 11, 3, [0, 0, 0x21]))).toBe(
      await samplesOf(baseline),
    );
  });

  test("no Huffman tables, as in Motion JPEG", async () => {
    const [first] = markers(baseline, DHT);
    expect(await samplesOf(splice(baseline, first, markers(baseline, SOS)[0] - first))).toBe(await samplesOf(baseline));
  });

  test("stray bytes before a restart marker", async () => {
    expect(await samplesOf(splice(restarts, markers(restarts, 0xd2)[0], 0, [0, 0, 0xff]))).toBe(
      await samplesOf(restarts),
    );
  });

  test("a progressive file that was written with fewer scans", async () => {
    const last = markers(progressive, SOS).at(-1);
    expect(await failure(splice(progressive, last, progressive.length - 2 - last))).toBe("accepted");
  });
});

describe("a file that is cut short", () => {
  test.each(files)("%s is refused wherever the cut is, and whatever is needed of it", async (_, bytes) => {
    const cuts = [
      3,
      30,
      ...markers(bytes, SOS).flatMap((at) => [at, at + 5, at + 20]),
      bytes.length >> 1,
      bytes.length - 4,
    ];
    for (const cut of cuts) {
      for (const options of [{}, { x: 0.05 }, { region: { left: 0, top: 0, width: 8, height: 8 } }]) {
        expect(await failure(bytes.subarray(0, cut), options), `at ${cut}`).toBe("truncated");
      }
    }
  });

  test("gives its top, and then grey, when partial", async () => {
    const { planes, warnings } = await decodePlanes(long.subarray(0, long.length >> 1), { partial: true });
    const whole = await decodePlanes(long);
    expect(planes[0].data.subarray(0, 900 * 300).equals(whole.planes[0].data.subarray(0, 900 * 300))).toBe(true);
    expect(new Set(planes[0].data.subarray(900 * 400))).toEqual(new Set([128]));
    expect(warnings).toEqual(["This JPEG is cut short."]);
  });
});

describe("a damaged file", () => {
  test.each(files)("%s with a stretch of impossible bits is refused", async (_, bytes) => {
    const ones = Array(8).fill([0xff, 0]).flat();
    expect(await failure(splice(bytes, bytes.length - 100, 16, [0, ...ones]))).toBe("corrupt");
  });

  test.each(files)("%s with data missing before its end marker is refused", async (_, bytes) => {
    expect(await failure(splice(bytes, bytes.length - 102, 100))).toBe("corrupt");
  });

  test("impossible bits are found wherever lanes meet them", async () => {
    const ones = Array(8).fill([0xff, 0]).flat();
    expect(long.length).toBeGreaterThan(150_000);
    for (let at = 1000; at < long.length; at += 17_001)
      expect(await failure(splice(long, at, 0, [0, ...ones]))).toBe("corrupt");
  });

  test("a later scan's header is refused, or when partial ends the picture", async () => {
    const [scan, table] = [SOS, DHT].map((marker) => markers(progressive, marker).at(-1));
    const without = await samplesOf(splice(progressive, table, progressive.length - 2 - table));
    for (const bytes of [splice(progressive, scan + 5, 1, [9]), splice(progressive, scan + 6, 1, [3])]) {
      expect(await failure(bytes)).toBe("corrupt");
      expect(await samplesOf(bytes, { partial: true })).toBe(without);
    }
  });

  test("a lost restart interval is refused, or when partial is all that is lost", async () => {
    const [from, to] = [markers(restarts, 0xd2)[0], markers(restarts, 0xd3)[0]];
    const bytes = splice(restarts, from, to - from);
    expect(await failure(bytes)).toBe("corrupt");
    const { planes, warnings } = await decodePlanes(bytes, { partial: true });
    expect(planes[0].data).toEqual((await decodePlanes(restarts)).planes[0].data.fill(128, 3 * 512, 4 * 512));
    expect(warnings).toHaveLength(1);
  });

  const [frame] = markers(baseline, SOF0);
  test.each([
    ["unsupported", "arithmetic", frame + 1, [0xc9]],
    ["unsupported", "lossless", frame + 1, [0xc3]],
    ["unsupported", "hierarchical", frame + 1, [0xc5]],
    ["unsupported", "12-bit", frame + 4, [12]],
    ["unsupported", "height", frame + 5, [0, 0]],
    ["corrupt", "width", frame + 7, [0, 0]],
    ["corrupt", "sampling", frame + 11, [0x50]],
    ["corrupt", "sampling", frame + 11, [0x44]],
    ["corrupt", "quantisation", frame + 12, [3]],
    ["corrupt", "too many codes", markers(baseline, DHT)[0] + 5, [3, 0, 3]],
    ["corrupt", "longer than its segment", markers(baseline, DQT)[0] + 4, [0x10]],
  ])("a header is %s, naming %s", async (code, cause, at, values) => {
    const error = { code, message: expect.stringContaining(cause) };
    await expect(decodePlanes(splice(baseline, at, values.length, values))).rejects.toMatchObject(error);
  });

  test("scans are limited", async () => {
    const scans = markers(progressive, SOS).length;
    expect(await failure(progressive, { limits: { scans } })).toBe("accepted");
    expect(await failure(progressive, { limits: { scans: scans - 1 } })).toBe("too-large");
  });

  test.each(files)(
    "any change to %s gives a picture or an error, and stays inside its memory",
    async (name, bytes) => {
      const workspace = await createWorkspace({ partial: true, limits: { memory: 2 ** 24 } });
      const { arena } = workspace;
      const tables = Buffer.from(arena.bytes(0, workspace.kernels.heapStart()));
      // The picture's size is left alone, since a huge one is only slow.
      const size = bytes.findIndex((byte, at) => byte === 0xff && bytes[at + 1] >= 0xc0 && bytes[at + 1] <= 0xc2) + 5;
      const offset = fc.oneof(fc.nat(700), fc.nat(bytes.length - 1)).filter((at) => at !== size && at !== size + 2);
      const edits = fc.array(fc.tuple(offset, fc.oneof(fc.nat(255), fc.constant(0xff))), {
        minLength: 1,
        maxLength: 6,
      });
      const property = fc.asyncProperty(edits, fc.constantFrom(1, 0.25, 0.05), async (changes, x) => {
        const changed = Buffer.from(bytes);
        for (const [at, value] of changes) changed[at] = value;
        await decodePlanes(changed, { workspace, x }).catch((error) => expect(error).toBeInstanceOf(PixmillError));
        arena.release();
        const memory = Buffer.from(workspace.kernels.memory.buffer);
        expect(memory.subarray(0, tables.length).equals(tables)).toBe(true);
        expect(memory.subarray(tables.length).equals(Buffer.alloc(memory.length - tables.length))).toBe(true);
      });
      await fc.assert(property, { seed: 1, numRuns: name === "long" ? 40 : 150 });
    },
    30_000,
  );
});
