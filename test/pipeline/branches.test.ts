import { describe, expect, test, vi } from "vitest";
import { createPool, pipeline } from "../../src/index.ts";
import { collect } from "../support/async.ts";
import { boom, failureOf, inline, jpeg, png, sideways, trailOf, watchedPool } from "./fixtures.ts";

const to = (width) => (branch) => branch.resize({ width });

describe("when", () => {
  test("routes each item down one branch", async () => {
    const label = (name) => (branch) => branch.stage(name, () => ({ meta: { name } }));
    const steps = pipeline().when(async ({ value }) => value % 2, label("odd"), label("even"));
    const outcomes = await collect(steps.map([1, 2]));
    expect(outcomes.map(({ result }) => trailOf(result))).toEqual([
      ["when done 1", "odd done 1"],
      ["when done 1", "even done 1"],
    ]);
  });

  test("sees the upright size, after earlier stages too, without decoding", async () => {
    const { pool, jobs } = watchedPool();
    const sizes = [];
    const note = ({ width, height, format }) => sizes.push([width, height, format]);
    const steps = pipeline().when(note, to(40)).rotate(90).when(note, to(30));
    expect((await steps.run(new Response(sideways), { pool })).height).toBe(20);
    expect(sizes).toEqual([
      [80, 120, "jpeg"],
      [60, 40, "jpeg"],
    ]);
    expect(jobs()).toEqual(["file"]);
  });

  test("leaves the input unread, and is asked once, when it does not look at the picture", async () => {
    const ask = vi.fn(({ input }) => input.ok);
    const unwrap = (branch) => branch.stage("unwrap", async ({ input }) => ({ image: await input.blob() }));
    expect((await pipeline().when(ask, unwrap).compress().run(new Response(jpeg), inline)).width).toBe(120);
    expect(ask).toHaveBeenCalledOnce();
  });

  test.each([
    ["tags", (p) => p.tag(), ({ tags }) => tags.includes("landscape")],
    ["tags after a resize", (p) => p.resize({ width: 60 }).tag(), ({ tags }) => tags.includes("landscape")],
    ["pixels", (p) => p.brightness(0), ({ pixels }) => pixels.data[0] === 0],
    ["bytes", (p) => p.compress(), ({ bytes }) => bytes.length > 100],
  ])("can read %s", async (_, first, ask) => {
    const result = await first(pipeline())
      .when(ask, to(30))
      .run(new Blob([jpeg]), { pool: createPool({ workers: 1 }) });
    expect([result.width, result.format, result.bytes.length > 0]).toEqual([30, "jpeg", true]);
  });

  test("is not misled by a test that catches errors", async () => {
    const careful = (item) => {
      try {
        return item.width > 100;
      } catch {
        return false;
      }
    };
    expect((await pipeline().when(careful, to(30)).run(jpeg, inline)).width).toBe(30);
  });

  test("gives a clean file for a picture that takes no branch, downloaded or not", async () => {
    for (const first of [pipeline(), pipeline().stage("download", ({ input }) => ({ image: input }))]) {
      const result = await first.when(({ width }) => width > 999, to(999)).run(sideways, inline);
      expect([result.width, Buffer.from(result.bytes).includes("secret")]).toEqual([80, false]);
      expect(trailOf(result).slice(-2)).toEqual(["when skipped 0", "compress done 1"]);
    }
  });

  test("a test that throws fails the item, and a bad file keeps its own code", async () => {
    expect(await failureOf(pipeline().when(boom, to(1)).run(jpeg))).toMatchObject({
      code: "stage-failed",
      stage: "when",
    });
    const error = await failureOf(
      pipeline()
        .when(({ width }) => width, to(1))
        .run(new Uint8Array(99), inline),
    );
    expect([error.code, error.stage, trailOf(error)]).toEqual(["unsupported", "when", ["when failed 1"]]);
  });
});

describe("variants", () => {
  test("come from one job, and the result is the first", async () => {
    const { pool, jobs } = watchedPool();
    const steps = pipeline().variants({ large: to(90), small: (b) => to(30)(b).compress({ format: "jpeg" }) });
    const result = await steps.stage("upload", ({ variants }) => ({ value: Object.keys(variants) })).run(png, { pool });
    expect(result).toMatchObject({ bytes: result.variants.large.bytes, width: 90, value: ["large", "small"] });
    expect(result.variants.small).toMatchObject({ format: "jpeg", width: 30, source: { width: 120 }, variants: {} });
    expect(jobs()).toEqual(["file"]);
  });

  test("may hold the user's stages, and give the same files", async () => {
    const note = (name) => (b) => b.stage(name, ({ width }) => ({ meta: { [name]: width } }));
    const where = { pool: createPool({ workers: 1 }) };
    const first = pipeline().crop({ left: 0, top: 0, width: 50, height: 80 }).tag();
    const plain = await first.variants({ a: to(40), b: to(20) }).run(png, where);
    const own = await first
      .variants({ a: (b) => note("a")(to(40)(b)), b: (b) => note("b")(b.when(() => true, to(20))) })
      .run(new Response(png), where);
    expect(own).toMatchObject({ bytes: plain.bytes, meta: { a: 40, b: 20 } });
    expect(own.variants.b).toMatchObject({ bytes: plain.variants.b.bytes, tags: expect.arrayContaining(["portrait"]) });
    expect(trailOf(own).filter((line) => line.startsWith("crop"))).toEqual(["crop done 1"]);
  });

  test("all take the built-in stages that follow", async () => {
    for (const b of [to(20), (branch) => branch.when(() => true, to(20))]) {
      const { variants } = await pipeline()
        .variants({ a: to(40), b })
        .compress({ format: "png" })
        .run(jpeg, inline);
      expect([variants.a.format, variants.b.format]).toEqual(["png", "png"]);
    }
  });

  test("a failure names its branch, and undoes the others", async () => {
    const undo = vi.fn();
    const a = (branch) => branch.stage("upload", () => {}, { undo });
    const tiny = (branch) => branch.compress({ maxBytes: 10 });
    for (const branches of [{ tiny }, { a, tiny }]) {
      const error = await failureOf(pipeline().variants(branches).run(jpeg, inline));
      expect(error).toMatchObject({ code: "too-large", message: expect.stringContaining('variant "tiny"') });
    }
    expect(undo).toHaveBeenCalledOnce();
  });
});
