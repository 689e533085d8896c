import { describe, expect, test } from "vitest";
import { PixmillError, pipeline } from "../../src/index.ts";
import { boom, inline, jpeg } from "./fixtures.ts";

const sizeOf = async (steps) => steps.run(jpeg, inline).then(({ width, height }) => [width, height]);

test("a pipeline is immutable, and keeps its own copy of the options", async () => {
  const options = { width: 60 };
  const half = pipeline().resize(options);
  options.width = 1;
  half.toJSON().stages[0].resize.width = 2;
  expect(await sizeOf(half.rotate(90))).toEqual([40, 60]);
  expect(await sizeOf(half)).toEqual([60, 40]);
});

test("stages apply in the order written", async () => {
  expect(await sizeOf(pipeline().resize({ width: 30 }).rotate(90))).toEqual([20, 30]);
  expect(await sizeOf(pipeline().rotate(90).resize({ width: 30 }))).toEqual([30, 45]);
});

test.each([
  [(p) => p.resize({ widht: 5 }), 'resize has no option "widht"'],
  [(p) => p.compress({ quality: 101 }), "compress.quality must be"],
  [(p) => p.tag({ classify: 1 }), "tag.classify must be a function"],
  [(p) => p.variants({}), "at least one named branch"],
  [(p) => p.variants({ small: () => {} }), "variants.small must be a pipeline"],
  [(p) => p.when(true, (b) => b), "when's test must be a function"],
  [(p) => p.stage(boom), "A stage's name must be"],
  [(p) => p.stage("a", "b"), "must be a function"],
  [(p) => p.stage("a", boom, { retry: { attempts: 0 } }), "retry.attempts must be"],
  [(p) => p.stage("a", boom, { batch: {} }), "batch.size must be"],
  [(p) => p.stage("a", boom, { onError: "ignore" }), "onError must be one of"],
  [(p) => p.map(jpeg), "map's inputs must be"],
  [(p) => p.map([], { limits: { pixel: 1 } }), 'map.limits has no option "pixel"'],
  [(p) => p.map([], { pool: {} }), "a pool from createPool()"],
  [
    (p) =>
      p
        .variants({ a: (b) => b.stage("x", boom) })
        .stage("y", boom)
        .sepia(),
    "in their branches",
  ],
])("a wrong call throws at once, and names the option (%#)", (call, message) => {
  const matcher = expect.objectContaining({ code: "invalid-option", message: expect.stringContaining(message) });
  expect(() => call(pipeline())).toThrow(PixmillError);
  expect(() => call(pipeline())).toThrow(matcher);
});

describe("as JSON", () => {
  const full = pipeline()
    .crop({ left: 1, top: 2, width: 100, height: 70 })
    .rotate(-90)
    .flip("vertical")
    .grayscale()
    .sepia(0.5)
    .brightness(1.1)
    .contrast(0.9)
    .saturation(2)
    .vibrance(0.3)
    .variants({
      padded: (b) =>
        b.resize({ width: 40, height: 40, fit: "contain", background: "#0f08" }).compress({ format: "png" }),
      plain: (b) => b,
    })
    .tag();

  test("gives the same pipeline back, from the object, the list or text as editors save it", async () => {
    const json = full.toJSON();
    const text = `\uFEFF${JSON.stringify(json, null, 2).replaceAll("\n", "\r\n")}\r\n`;
    expect(json.version).toBe(1);
    for (const form of [json, json.stages, { stages: json.stages }, text])
      expect(pipeline(form).toJSON()).toEqual(json);
    expect((await pipeline(text).run(jpeg, inline)).bytes).toEqual((await full.run(jpeg, inline)).bytes);
  });

  test("holds a stage that runs in a worker", () => {
    const json = pipeline()
      .stage("faces", { retry: { attempts: Infinity }, pixels: true })
      .toJSON();
    expect(pipeline(JSON.stringify(json)).toJSON()).toEqual(json);
    expect(pipeline([{ stage: "faces" }]).toJSON().stages).toEqual([{ stage: { name: "faces" } }]);
  });

  test.each([
    [{ version: 2, stages: [] }, "needs a newer pixmill"],
    [{ resize: { width: 4 } }, 'no option "resize"'],
    [[{ resize: { width: 4 }, compress: {} }], "stages[0] must be one stage"],
    [["run"], 'not "run"'],
    [["constructor"], 'not "constructor"'],
    [[{ resize: { width: "4" } }], "resize.width must be"],
    [[{ variants: { a: [{ rotate: 45 }] } }], "rotate must be"],
    ["[{ resize }]", "not valid JSON"],
    [null, "must be an object"],
  ])("refuses %j", (json, message) => expect(() => pipeline(json)).toThrow(message));

  test.each([
    (p) => p.stage("a", boom),
    (p) => p.stage("a", { undo: boom }),
    (p) => p.when(boom, (b) => b),
    (p) => p.tag({ classify: boom }),
    (p) => p.variants({ a: (b) => b.stage("a", boom) }),
  ])("throws on a stage that holds a function (%#)", (build) => {
    expect(() => build(pipeline()).toJSON()).toThrow("holds a function");
  });
});
