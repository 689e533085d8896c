import * as fc from "fast-check";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { pipeline } from "../../src/index.ts";
import { nameOf } from "../../src/ops/tag/names.ts";
import { fromRgba, paint, photo } from "../support/pictures.ts";
import { changed, pool, scene, screenshot, solid, tag } from "./support.ts";

const original = scene(1);
const tagsOf = async (input, steps) => (await tag(input, steps)).tags;
const SHAPES = ["landscape", "portrait", "square", "panorama"];

test.each([
  [300, 200, ["landscape"]],
  [200, 300, ["portrait"]],
  [204, 200, ["square"]],
  [600, 200, ["landscape", "panorama"]],
  [20, 600, ["portrait"]],
])("%i by %i is %j", async (width, height, expected) => {
  expect((await tagsOf(solid([9, 9, 9], width, height))).filter((word) => SHAPES.includes(word))).toEqual(expected);
});

test("the shape is that of the upright picture", async () => {
  const file = await fromRgba(original).withMetadata({ orientation: 6 }).jpeg().toBuffer();
  expect(await tagsOf(file)).toContain("portrait");
});

test.each([
  ["dark", (image) => image.linear([0.3, 0.3, 0.3, 1], [0, 0, 0, 0])],
  ["bright", (image) => image.linear([0.5, 0.5, 0.5, 1], [140, 140, 140, 0])],
  ["low-contrast", (image) => image.linear([0.2, 0.2, 0.2, 1], [100, 100, 100, 0])],
  ["monochrome", (image) => image.modulate({ saturation: 0 })],
  ["vivid", (image) => image.modulate({ saturation: 4 })],
  ["warm", (image) => image.tint("#c06020")],
  ["cool", (image) => image.tint("#2060c0")],
  ["blurry", (image) => image.blur(2.5)],
])("a photo is %s only once it is made so", async (word, change) => {
  expect(await tagsOf(original)).not.toContain(word);
  const tags = await tagsOf(await changed(original, change));
  expect(tags).toEqual(expect.arrayContaining([word, "photo"]));
  expect(tags.includes("blurry")).toBe(word === "blurry");
  expect(tags.includes("monochrome")).toBe(word === "monochrome");
});

test("a sharp subject on a soft background is not blurry", async () => {
  const soft = await changed(original, (image) => image.blur(6));
  const subject = await fromRgba(original).extract({ left: 240, top: 160, width: 160, height: 160 }).png().toBuffer();
  expect(await tagsOf(await changed(soft, (image) => image.composite([{ input: subject }])))).not.toContain("blurry");
});

test("a screenshot is a graphic with full contrast, as a JPEG too, and a photo on white is still a photo", async () => {
  for (const input of [screenshot(), await fromRgba(screenshot()).jpeg().toBuffer()]) {
    const { tags, analysis } = await tag(input);
    expect(tags).toEqual(expect.arrayContaining(["graphic", "bright", "white"]));
    expect(analysis.contrast).toBeGreaterThan(0.75);
  }
  const margins = { left: 200, right: 200, top: 150, bottom: 150, background: "white" };
  expect(await tagsOf(await changed(original, (image) => image.extend(margins)))).toContain("photo");
});

test("transparency is seen in the pixels, and what it hides does not count", async () => {
  const logo = paint(200, 200, (x, y) => (Math.hypot(x - 100, y - 100) < 50 ? [220, 20, 20] : [0, 255, 0, 0]));
  const { tags, analysis } = await tag(logo);
  expect(tags).toEqual(["square", "vivid", "warm", "red", "graphic", "transparent"]);
  expect(analysis.palette).toEqual([{ color: expect.stringMatching(/^#d[bcd]1[345]1[345]$/), name: "red", share: 1 }]);
  expect(await tagsOf(await fromRgba(original).png().toBuffer())).not.toContain("transparent");
  expect(await tagsOf(logo, pipeline().compress({ format: "jpeg" }))).not.toContain("transparent");
  expect(await tagsOf(solid([0, 0, 0, 0]))).toEqual(["landscape", "graphic", "transparent"]);
});

test("an animation is tagged from its first frame, and is animated until it is made a still", async () => {
  const { data } = paint(40, 60, (_, y) => (y < 30 ? [255, 0, 0] : [0, 0, 255]));
  const gif = await sharp(data, { raw: { width: 40, height: 60, channels: 4, pageHeight: 30 } })
    .gif()
    .toBuffer();
  const tags = await tagsOf(gif);
  expect(tags).toEqual(expect.arrayContaining(["animated", "red"]));
  expect(tags).not.toContain("blue");
  expect(await tagsOf(gif, pipeline().compress({ format: "jpeg" }))).not.toContain("animated");
});

test("the palette has each colour with its share", async () => {
  const flag = paint(320, 200, (x) => (x < 160 ? [0, 80, 200] : x < 260 ? [255, 255, 255] : [250, 210, 0]));
  expect((await tag(flag)).analysis.palette).toEqual([
    { color: "#0050c8", name: "blue", share: 0.5 },
    { color: "#ffffff", name: "white", share: expect.closeTo(0.3125) },
    { color: "#fad200", name: "yellow", share: expect.closeTo(0.1875) },
  ]);
});

test.each("black gray white red orange yellow green teal blue purple pink".split(" "))(
  "CSS's %s has that name",
  async (name) => {
    const [red, green, blue] = await sharp({ create: { width: 1, height: 1, channels: 3, background: name } })
      .raw()
      .toBuffer();
    expect(nameOf({ red, green, blue })).toBe(name);
  },
);

describe("whatever way the picture comes", () => {
  test("resizing and compressing first changes little", async () => {
    const file = await fromRgba(scene(2, 1200, 900))
      .jpeg({ quality: 90 })
      .toBuffer();
    const alone = await tag(file);
    for (const width of [1000, 600]) {
      const { tags, analysis } = await tag(file, pipeline().resize({ width }).compress());
      expect(tags.toSorted()).toEqual(alone.tags.toSorted());
      for (const measure of ["brightness", "contrast", "colorfulness", "sharpness"]) {
        expect(Math.abs(analysis[measure] - alone.analysis[measure])).toBeLessThan(0.1);
      }
    }
  });

  test("any size and layout gives measures from 0 to 1", async () => {
    const side = fc.oneof(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 500, max: 1300 }));
    const coders = fc.constantFrom(
      (image) => image.jpeg(),
      (image) => image.toColourspace("b-w").jpeg(),
      (image) => image.png(),
    );
    const property = fc.asyncProperty(
      side,
      fc.integer({ min: 1, max: 40 }),
      fc.boolean(),
      coders,
      async (a, b, tall, code) => {
        const file = await code(fromRgba(photo(tall ? b : a, tall ? a : b, { alpha: true }))).toBuffer();
        const { brightness, contrast, colorfulness, sharpness, flatness, hash } = (await tag(file)).analysis;
        for (const value of [brightness, contrast, colorfulness, sharpness, flatness])
          expect(value >= 0 && value <= 1).toBe(true);
        expect(hash).toMatch(/^[\da-f]{16}$/);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

test("classify gets a small RGBA copy, and its labels join the tags", async () => {
  const classify = ({ data, width, height }) => [`${width}x${height}`, `${data.length}`, `${data.subarray(0, 4)}`];
  const { tags } = await pipeline()
    .tag({ classify })
    .run(solid([10, 20, 30], 1024, 512), { pool });
  expect(tags).toEqual(expect.arrayContaining(["landscape", "512x256", `${512 * 256 * 4}`, "10,20,30,255"]));
});
