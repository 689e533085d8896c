import { getEventListeners } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { Readable } from "node:stream";
import vm from "node:vm";
import { describe, expect, onTestFinished, test } from "vitest";
import { createPool, inspect, PixmillError, pipeline, toFile } from "../../src/index.ts";
import { latch, never } from "../support/async.ts";
import { fromRgba, photo } from "../support/pictures.ts";
import { animation, boom, failureOf, inline, jpeg, pixels, png, sideways, trailOf } from "./fixtures.ts";

const half = pipeline().resize({ width: 60 });
const pieces = () => [jpeg.subarray(0, 100), jpeg.subarray(100, 101), jpeg.subarray(101)];
const { bytes: expected } = await half.run(jpeg, inline);

describe.each([
  ["inline", inline],
  ["in a worker", { pool: createPool({ workers: 1 }) }],
])("%s", (_, where) => {
  test.each(
    Object.entries({
      "a Uint8Array": () => new Uint8Array(jpeg),
      "part of a larger buffer": () => Buffer.concat([png, jpeg, png]).subarray(png.length, -png.length),
      "an ArrayBuffer": () => new Uint8Array(jpeg).buffer,
      "bytes of another realm": () => vm.runInNewContext("new Uint8Array(jpeg).buffer", { jpeg }),
      "a Blob": () => new Blob([jpeg]),
      "a misnamed File": () => new File([jpeg], "photo.png", { type: "image/png" }),
      "a Response": () => new Response(jpeg),
      "a Response whose length is wrong": () => new Response(jpeg, { headers: { "content-length": "10" } }),
      "a Request": () => new Request("http://localhost/", { method: "POST", body: jpeg }),
      "a ReadableStream": () => ReadableStream.from(pieces()),
      "a Node stream": () => Readable.from(pieces()),
    }),
  )("takes %s", async (_, create) => {
    expect((await half.run(create(), where)).bytes).toEqual(expected);
  });

  test("takes pixels, and changes or detaches no input", async () => {
    const [file, data] = [new Uint8Array(jpeg), new Uint8ClampedArray(pixels.data)];
    await half.run(file, where);
    const result = await pipeline()
      .compress({ format: "rgba" })
      .run({ ...pixels, data }, where);
    expect(result.bytes).toEqual(pixels.data);
    result.bytes.fill(0);
    expect([file, data]).toEqual([new Uint8Array(jpeg), new Uint8ClampedArray(pixels.data)]);
  });

  test("gives a whole result, whose bytes no later job touches", async () => {
    const before = Date.now();
    const result = await half.run(new File([jpeg], "a.jpg"), { ...where, meta: { id: 7 } });
    await half.sepia().run(png, where);
    expect(result).toEqual({
      ...{
        bytes: expected,
        size: expected.length,
        type: "image/jpeg",
        format: "jpeg",
        width: 60,
        height: 40,
        frames: 1,
        quality: 80,
      },
      source: { format: "jpeg", width: 120, height: 80, size: jpeg.length, name: "a.jpg" },
      ...{ tags: [], variants: {}, warnings: [], meta: { id: 7 }, stages: expect.any(Array) },
    });
    expect(result.bytes.buffer.byteLength).toBe(expected.length);
    expect(trailOf(result)).toEqual(["resize done 1", "compress done 1"]);
    for (const { startedAt, ms } of result.stages) expect(startedAt >= before && ms > 0).toBe(true);
  });

  test.each([
    ["an empty file", new Uint8Array(), /unsupported|truncated/],
    ["a text file", new TextEncoder().encode("<html>Not found</html>"), /unsupported/],
    ["a file that is cut short", jpeg.subarray(0, jpeg.length >> 1), /truncated/],
    ["a damaged file", Buffer.from(png).fill(0xff, 200, 400), /corrupt/],
  ])("%s fails alone, with its code", async (_, input, code) => {
    const error = await failureOf(half.run(input, where));
    expect(error).toBeInstanceOf(PixmillError);
    expect(error.code).toMatch(code);
    expect(trailOf(error)).toEqual(["resize failed 1"]);
    expect(JSON.parse(JSON.stringify(error))).toMatchObject({ code: error.code, stage: "resize" });
    expect((await half.run(jpeg, where)).bytes).toEqual(expected);
  });

  test("an error names the stage that it came from", async () => {
    const outside = await failureOf(half.crop({ left: 50, top: 0, width: 50, height: 5 }).compress().run(jpeg, where));
    expect(outside.stage).toBe("crop");
    expect((await failureOf(half.compress({ maxBytes: 10 }).run(jpeg, where))).stage).toBe("compress");
  });

  test("partial takes what is there, and warns", async () => {
    const { width, warnings } = await half.run(jpeg.subarray(0, jpeg.length >> 1), { ...where, partial: true });
    expect([width, warnings.length]).toEqual([60, 1]);
  });

  test.each([
    ["pixels", 9599, jpeg],
    ["inputBytes", jpeg.length - 1, jpeg],
    ["memory", 1000, jpeg],
    ["frames", 2, animation],
    ["totalPixels", 3000, animation],
  ])("the limit on %s refuses with too-large", async (name, limit, input) => {
    const error = await failureOf(half.run(input, { ...where, limits: { [name]: limit } }));
    expect(error).toMatchObject({ code: "too-large", message: expect.stringContaining(`limits.${name}`) });
  });

  test("reports progress through a job, and stops on an abort with the signal's reason", async () => {
    const big = { data: new Uint8Array(4000 * 4000 * 4), width: 4000, height: 4000 };
    const slow = pipeline().vibrance(0.5).resize({ width: 3999 }).compress({ format: "jpeg" });
    const controller = new AbortController();
    const seen = [];
    const onProgress = (progress) => {
      seen.push(progress);
      if (progress.fraction > 0) controller.abort("enough");
    };
    await expect(slow.run(big, { ...where, signal: controller.signal, onProgress })).rejects.toBe("enough");
    expect(seen[0]).toEqual({ index: 0, stage: "vibrance", fraction: 0 });
    expect(seen.at(-1).fraction).toBeLessThan(1);
    expect((await half.run(jpeg, where)).bytes).toEqual(expected);
  });
});

describe("reading", () => {
  test.each([
    ["photo.jpg", "read a path or fetch a URL yourself"],
    [new URL("https://example.com/"), "read a path or fetch a URL yourself"],
    [Promise.resolve(jpeg), "await the promise"],
    [undefined, "must be bytes"],
    [{ ...pixels, width: 121 }, "for 121 x 80 RGBA pixels"],
    [Readable.from(["text"]), "no text encoding"],
  ])("refuses what is no input (%#)", async (input, message) => {
    const error = await failureOf(half.run(input, inline));
    expect(error).toMatchObject({ code: "invalid-option", message: expect.stringContaining(message) });
  });

  test("names a Response's error status, and a body that has been read", async () => {
    await expect(half.run(new Response(jpeg, { status: 403 }), inline)).rejects.toThrow("status 403");
    for (const input of [new Response(jpeg), Readable.from(pieces()), ReadableStream.from(pieces())]) {
      await half.run(input, inline);
      await expect(half.run(input, inline)).rejects.toThrow("read already");
    }
  });

  test("a stream that breaks is truncated, with its cause", async () => {
    const cause = new Error("reset");
    const error = await failureOf(half.run(new ReadableStream({ pull: (stream) => stream.error(cause) }), inline));
    expect([error.code, error.cause]).toEqual(["truncated", cause]);
  });

  test("an endless stream is stopped at the limit, and closed", async () => {
    const closed = latch();
    const endless = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(1000)), cancel: closed.open });
    expect((await failureOf(half.run(endless, { ...inline, limits: { inputBytes: 50_000 } }))).code).toBe("too-large");
    await closed.opened;
  });

  test("a Response that announces too much is refused unread, and closed", async () => {
    const closed = latch();
    const response = new Response(new ReadableStream({ cancel: closed.open }), {
      headers: { "content-length": "9000000000" },
    });
    expect((await failureOf(half.run(response, inline))).code).toBe("too-large");
    await closed.opened;
  });

  test("a Node stream that fails before it is read fails only its item", async () => {
    const missing = fs.createReadStream(new URL("missing.jpg", import.meta.url));
    const late = pipeline()
      .stage("wait", () => new Promise((resolve) => missing.on("close", resolve)))
      .compress();
    expect((await failureOf(late.run(missing, inline))).cause.code).toBe("ENOENT");
  });

  test("a server can still answer a request that was too long", async () => {
    const server = http.createServer(async (request, response) => {
      response.end((await failureOf(half.run(request, { ...inline, limits: { inputBytes: 10 } }))).code);
    });
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => server.close().closeAllConnections());
    const response = await fetch(`http://127.0.0.1:${server.address().port}`, { method: "POST", body: jpeg });
    expect(await response.text()).toBe("too-large");
  });

  test("an abort closes a stalled stream", async () => {
    const [closed, controller] = [latch(), new AbortController()];
    const stalled = new ReadableStream(
      { pull: () => controller.abort() ?? never(), cancel: closed.open },
      { highWaterMark: 0 },
    );
    await expect(half.run(stalled, { ...inline, signal: controller.signal })).rejects.toMatchObject({
      name: "AbortError",
    });
    await closed.opened;
  });
});

test("an inline job lets the event loop turn", async () => {
  const big = { data: new Uint8Array(4000 * 4000 * 4), width: 4000, height: 4000 };
  const controller = new AbortController();
  const onProgress = ({ fraction }) => fraction > 0 && setTimeout(() => controller.abort("timer"));
  const slow = pipeline().blur(3).compress({ format: "jpeg" });
  await expect(slow.run(big, { ...inline, signal: controller.signal, onProgress })).rejects.toBe("timer");
});

test("many runs share one listener on a signal, and leave none", async () => {
  const { signal } = new AbortController();
  const runs = Array.from({ length: 20 }, () => half.run(jpeg, { ...inline, signal }));
  expect(getEventListeners(signal, "abort")).toHaveLength(1);
  await Promise.all(runs);
  expect(getEventListeners(signal, "abort")).toEqual([]);
});

test("an onProgress that throws fails its item", async () => {
  await expect(half.run(jpeg, { ...inline, onProgress: boom })).rejects.toMatchObject({ stage: "onProgress" });
});

describe("tag", () => {
  test("alone encodes nothing, and there are no bytes to save by mistake", async () => {
    const result = await pipeline().tag().run(sideways, inline);
    expect({ ...result }).toMatchObject({
      size: 0,
      width: 80,
      height: 120,
      tags: expect.arrayContaining(["portrait"]),
    });
    expect(trailOf(result)).toEqual(["tag done 1"]);
    expect(() => result.bytes).toThrow("Add compress()");
  });

  test("adds the labels of a classifier, to each variant too", async () => {
    const classify = async ({ data, width, height }) => [data.length === width * height * 4 ? "cat" : "wrong"];
    const branches = { a: (b) => b.rotate(90).tag(), b: (b) => b.grayscale() };
    const { tags, variants } = await pipeline().tag({ classify }).variants(branches).run(jpeg, inline);
    for (const found of [tags, variants.a.tags, variants.b.tags]) expect(found).toContain("cat");
  });

  test("fails as a stage when its classifier does", async () => {
    const error = await failureOf(half.tag({ classify: boom }).run(jpeg, inline));
    expect(error).toMatchObject({ code: "stage-failed", stage: "tag", cause: { message: "boom" } });
  });
});

test("inspect reads the header only", async () => {
  const profiled = await fromRgba(photo(300, 200))
    .withMetadata({ orientation: 8 })
    .withIccProfile("p3")
    .jpeg()
    .toBuffer();
  const description = await inspect(new Blob([profiled.subarray(0, profiled.length >> 1)]));
  expect(description).toMatchObject({ format: "jpeg", width: 200, height: 300, alpha: false, frames: 1 });
  expect(description).toMatchObject({ profile: expect.stringContaining("P3"), exif: { orientation: 8 } });
  expect((await inspect(animation)).frames).toBe(3);
  await expect(inspect(jpeg, { limits: { inputBytes: 5 } })).rejects.toMatchObject({ code: "too-large" });
});

test.each([
  [undefined, "IMG_1.jpg"],
  ["a.JPEG", "a.JPEG"],
  ["a.b.HEIC", "a.b.jpg"],
  ["scan 2024.05.01", "scan 2024.05.01.jpg"],
])("toFile turns the name %s into %s", async (name, fileName) => {
  const result = await half.run(new File([jpeg], "IMG_1.png"), inline);
  const file = toFile(result, name);
  expect([file.name, file.type, new Uint8Array(await file.arrayBuffer())]).toEqual([fileName, "image/jpeg", expected]);
});
