import fs from "node:fs";
import sharp from "sharp";
import { describe, expect, test, vi } from "vitest";
import { createHandler } from "../../src/edge/index.ts";
import { pipeline } from "../../src/index.ts";
import { pool } from "../support/inline.ts";
import { fromRgba, photo, toRgba } from "../support/pictures.ts";
import { ask, jpeg, png, shapeOf } from "./support.ts";

const frames = await Promise.all(
  [1, 2].map((seed) =>
    fromRgba(photo(40, 30, { seed }))
      .png()
      .toBuffer(),
  ),
);
const files = new Map(
  Object.entries({
    "/photo.jpg": jpeg,
    "/café 50%.jpg": jpeg,
    "/logo.png": png,
    "/photo.webp": await sharp(jpeg).webp().toBuffer(),
    "/logo.webp": await sharp(png).webp().toBuffer(),
    "/moving.gif": await sharp(frames, { join: { animated: true } })
      .gif()
      .toBuffer(),
    "/cut.jpg": jpeg.subarray(0, 3000),
    "/page.html": Buffer.from("<script>alert(1)</script>"),
  }),
);
const create = (options = {}) => createHandler({ source: (path) => files.get(path), pool, ...options });
const handler = create();

describe("serving", () => {
  test.each([
    ["/photo.jpg", "jpeg 600x400"],
    ["/photo.jpg?w=300", "jpeg 300x200"],
    ["/photo.jpg?w=4000", "jpeg 600x400"],
    ["/photo.jpg?w=100&h=100&fit=cover&dpr=2&format=webp", "webp 200x200"],
    ["/photo.jpg?rotate=90&w=100&blur=2&sharpen&sepia", "jpeg 100x150"],
    ["/caf%C3%A9%2050%25.jpg?h=40", "jpeg 60x40"],
    ["/logo.png?w=60", "png 60x40"],
  ])("%s is %s", async (address, shape) => {
    expect(await shapeOf(await ask(handler, address))).toBe(shape);
  });

  test("gives the bytes that the same pipeline does, with their headers", async () => {
    const response = await ask(handler, "/photo.jpg?w=200&q=60");
    const { bytes } = await pipeline().resize({ width: 200 }).compress({ quality: 60 }).run(jpeg, { pool });
    expect(await response.bytes()).toEqual(bytes);
    expect(Object.fromEntries(response.headers)).toEqual({
      "cache-control": "public, max-age=86400",
      "content-length": String(bytes.length),
      "content-type": "image/jpeg",
      etag: expect.stringMatching(/^W\/"[\w-]+"$/),
      "x-content-type-options": "nosniff",
    });
    const head = await ask(handler, "/photo.jpg?w=200&q=60", { method: "HEAD" });
    expect([head.body, [...head.headers]]).toEqual([null, [...response.headers]]);
  });

  test("needs no options but the source", async () => {
    expect(await shapeOf(await ask(createHandler({ source: () => jpeg }), "/a?w=30"))).toBe("jpeg 30x20");
  });

  test("removes the location even when nothing is asked", async () => {
    const located = await sharp(jpeg)
      .withExif({ IFD3: { GPSLatitude: "51/1 30/1 0/1" } })
      .jpeg({ quality: 20 })
      .toBuffer();
    const response = await ask(create({ source: () => located }), "/a");
    expect((await sharp(await response.arrayBuffer()).metadata()).exif).toBeUndefined();
  });

  test.each(["", "w=90&enlarge", "h=90", "w=90&h=90&fit=outside", "w=90&h=90&fit=contain"])(
    "keeps the result of ?%s within maxSide",
    async (query) => {
      expect(await shapeOf(await ask(create({ maxSide: 90 }), `/photo.jpg?${query}`))).toMatch(/^jpeg 90x[69]0$/);
    },
  );

  test("serves below a prefix, and tells the source the rest", async () => {
    const source = vi.fn(() => jpeg);
    const mounted = create({ source, prefix: "/my images" });
    const request = new Request("http://localhost/my%20images/a/b.jpg");
    expect((await mounted(request, "bindings")).status).toBe(200);
    for (const address of ["/my%20images", "/my%20images2/b.jpg", "/b.jpg"]) {
      expect((await ask(mounted, address)).status).toBe(404);
    }
    expect(source.mock.calls).toEqual([["/a/b.jpg", { request, env: "bindings", signal: expect.any(AbortSignal) }]]);
  });

  test("adds the owner's stages, whose compress gives the defaults", async () => {
    const added = pipeline().grayscale().overlay(png).compress({ format: "webp", quality: 40 });
    const expected = pipeline().resize({ width: 200 }).grayscale().overlay(png);
    const { bytes } = await expected.compress({ format: "webp", quality: 90 }).run(jpeg, { pool });
    for (const given of [added, JSON.stringify(added)]) {
      expect(await (await ask(create({ pipeline: given }), "/photo.jpg?w=200&q=90")).bytes()).toEqual(bytes);
    }
  });

  test("transforms an upload, and lets no one cache it", async () => {
    const response = await ask(createHandler({ pool }), "/?w=60&format=png", { method: "POST", body: jpeg });
    expect(response.headers.get("cache-control")).toBe("no-store");
    expect(await shapeOf(response)).toBe("png 60x40");
  });
});

describe("format=auto", () => {
  const CHROME = "image/avif,image/webp,image/apng,image/svg+xml,image/*,*/*;q=0.8";
  const auto = (file, accept, query = "") => ask(handler, `${file}?format=auto${query}`, { headers: { accept } });

  test.each([
    ["/photo.jpg", CHROME, "webp"],
    ["/photo.jpg", "image/png, IMAGE/WebP ;q=0.5", "webp"],
    ["/photo.jpg", "image/png,image/*;q=0.8,*/*;q=0.5", "jpeg"],
    ["/photo.jpg", "image/webp;q=0.0,*/*", "jpeg"],
    ["/photo.webp", "*/*", "jpeg"],
    ["/logo.webp", "*/*", "png"],
    ["/logo.png", "*/*", "png"],
    ["/moving.gif", "*/*", "png"],
  ])("%s for %s is %s", async (file, accept, format) => {
    const response = await auto(file, accept);
    expect([response.headers.get("content-type"), response.headers.get("vary")]).toEqual([`image/${format}`, "Accept"]);
    expect(await shapeOf(response)).toContain(format);
  });

  test("keeps a PNG exact unless a quality is asked for", async () => {
    const opaque = create({ source: () => frames[0] });
    const pixelsOf = async (query) => {
      const response = await ask(opaque, `/a?format=auto${query}`, { headers: { accept: CHROME } });
      return toRgba(sharp(await response.arrayBuffer()));
    };
    expect(await pixelsOf("")).toEqual(await toRgba(sharp(frames[0])));
    expect(await pixelsOf("&q=70")).not.toEqual(await toRgba(sharp(frames[0])));
  });

  test("keeps an animation", async () => {
    const response = await auto("/moving.gif", CHROME);
    expect(await sharp(await response.arrayBuffer()).metadata()).toMatchObject({ format: "webp", pages: 2 });
  });
});

describe("caching", () => {
  const etagOf = async (...args) => (await ask(...args)).headers.get("etag");

  test("answers 304 to a client that has the image, with the headers that caches update", async () => {
    const address = "/photo.jpg?w=50&format=auto";
    const etag = await etagOf(handler, address);
    for (const known of [etag, etag.slice(2), `"other", ${etag}`, "*"]) {
      const response = await ask(handler, address, { headers: { "if-none-match": known } });
      expect([response.status, response.body]).toEqual([304, null]);
      expect(Object.fromEntries(response.headers)).toEqual({
        etag,
        vary: "Accept",
        "cache-control": "public, max-age=86400",
      });
    }
    expect((await ask(handler, address, { headers: { "if-none-match": '"other"' } })).status).toBe(200);
  });

  test.each([true, false])(
    "the tag follows the image, the query and the format (source has a tag: %s)",
    async (has) => {
      const serving = (image, options = {}) =>
        create({
          source: () => new Response(image, { headers: has ? { etag: `"${image.length}"` } : {} }),
          ...options,
        });
      const tags = [
        await etagOf(serving(jpeg), "/a?format=auto"),
        await etagOf(serving(png), "/a?format=auto"),
        await etagOf(serving(jpeg), "/a?format=auto&w=9"),
        await etagOf(serving(jpeg), "/a?format=auto", { headers: { accept: "image/webp" } }),
        await etagOf(serving(jpeg, { pipeline: ["grayscale"] }), "/a?format=auto"),
      ];
      expect(new Set(tags).size).toBe(tags.length);
    },
  );

  test("with the source's tag, a 304 closes the source unread", async () => {
    const headers = { etag: '"1"' };
    const etag = await etagOf(create({ source: () => new Response(jpeg, { headers }) }), "/a");
    const stream = { pull: vi.fn(), cancel: vi.fn() };
    const source = () => new Response(new ReadableStream(stream, { highWaterMark: 0 }), { headers });
    expect((await ask(create({ source }), "/a", { headers: { "if-none-match": etag } })).status).toBe(304);
    expect([stream.pull.mock.calls.length, stream.cancel.mock.calls.length]).toEqual([0, 1]);
  });

  test.each([
    ["max-age=5", {}, "public, max-age=60"],
    ["private, max-age=5", {}, "private, max-age=60"],
    ["no-store", {}, "no-store"],
    ["", { authorization: "Bearer x" }, "private, max-age=60"],
  ])("a source with %j, asked with %j, is %j", async (ofSource, headers, expected) => {
    const source = () => new Response(png, { headers: { "cache-control": ofSource } });
    expect((await ask(create({ source, maxAge: 60 }), "/a", { headers })).headers.get("cache-control")).toBe(expected);
  });

  test("a cookie keeps an image out of shared caches only if the source could have read it", async () => {
    const cachingOf = async (source) =>
      (await ask(create({ source }), "/a", { headers: { cookie: "user=1" } })).headers.get("cache-control");
    expect(await cachingOf((_, { request }) => request.headers.has("cookie") && png)).toMatch(/^private/);
    expect(await cachingOf((_, { signal }) => signal && png)).toMatch(/^public/);
  });
});

describe("failures", () => {
  const form = new FormData();
  form.set("file", new Blob([jpeg]));

  test.each([
    [400, "/photo.jpg?w=%3Cb%3E", {}, {}],
    [400, "/photo.jpg?crop=0,0,9000,9", {}, {}],
    [400, "/50%.jpg", {}, {}],
    [404, "/none.jpg", {}, {}],
    [404, "/none.jpg", {}, { source: () => fs.promises.readFile("none.jpg") }],
    [404, "/none.jpg", {}, { source: () => fs.createReadStream("none.jpg") }],
    [405, "/photo.jpg", { method: "DELETE" }, {}],
    [405, "/photo.jpg", { method: "POST", body: jpeg }, { uploads: false }],
    [413, "/photo.jpg", {}, { limits: { pixels: 1000 } }],
    [413, "/", { method: "POST", body: new Uint8Array(32 * 2 ** 20 + 1) }, {}],
    [415, "/page.html", {}, {}],
    [415, "/", { method: "POST", body: form }, {}],
    [422, "/cut.jpg", {}, {}],
  ])("%i for %s (case %#)", async (status, address, init, options) => {
    const onError = vi.fn();
    const response = await ask(create({ onError, ...options }), address, init);
    expect(response.status).toBe(status);
    expect(Object.fromEntries(response.headers)).toMatchObject({
      "cache-control": "no-store",
      "content-type": "text/plain; charset=utf-8",
      "x-content-type-options": "nosniff",
    });
    expect(onError).not.toHaveBeenCalled();
  });

  test("a 405 says what is allowed", async () => {
    expect((await ask(createHandler(), "/a")).headers.get("allow")).toBe("POST");
  });

  const secret = new Error("The password is hunter2.");
  test.each([
    ["throws", () => Promise.reject(secret)],
    ["breaks off", () => new ReadableStream({ pull: (stream) => stream.error(secret) })],
  ])("only the owner hears why a source %s", async (_, source) => {
    const onError = vi.fn();
    expect(await shapeOf(await ask(create({ source, onError }), "/a"))).toBe("502 The source failed.\n");
    expect(onError.mock.calls).toEqual([[secret, expect.any(Request)]]);
  });

  test.each([
    [{ sorce: "" }, 'no option "sorce"'],
    [{ source: "./photos" }, "http or https URL"],
    [{ source: "file:///photos" }, "http or https URL"],
    [{ source: "https://me:word@example.com" }, "credentials in a header"],
    [{ secret: undefined }, "at least 16 characters"],
    [{ secret: [] }, "at least 16 characters"],
    [{ secret: "short" }, 'not "***"'],
    [{ pipeline: pipeline().stage("own", () => {}) }, "holds a function"],
  ])("wrong options are refused at once (case %#)", (options, message) => {
    expect(() => createHandler(options)).toThrow(message);
  });
});
