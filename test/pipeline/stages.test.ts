import sharp from "sharp";
import { describe, expect, test, vi } from "vitest";
import { createPool, pipeline } from "../../src/index.ts";
import { collect, latch, metered, never, onFakeClock, sleep } from "../support/async.ts";
import { paint } from "../support/pictures.ts";
import { animation, boom, failureOf, inline, jpeg, png, sideways, trailOf, watchedPool } from "./fixtures.ts";

const half = pipeline().resize({ width: 60 });
const keep = (item) => ({ value: item });
const red = paint(8, 6, () => [255, 0, 0]);

describe("what a stage sees", () => {
  test("before the first image stage, any input and no picture", async () => {
    const seen = [];
    const download = (item) => ({ image: new Response(jpeg), meta: { at: seen.push(item) } });
    const result = await pipeline().stage("download", download).resize({ width: 60 }).run("a.jpg", inline);
    expect(seen[0]).toMatchObject({ input: "a.jpg", index: 0, stages: [] });
    for (const key of ["bytes", "size", "pixels", "width"]) expect(() => seen[0][key]).toThrow("There");
    expect(result).toMatchObject({ width: 60, source: { width: 120 }, meta: { at: 1 } });
  });

  test("after the last, the finished file and never the original", async () => {
    const { value: item, bytes } = await pipeline().sepia().stage("upload", keep).run(sideways, inline);
    expect(item).toMatchObject({ bytes, type: "image/jpeg", width: 80, input: sideways });
    expect(Buffer.from(item.bytes).includes("secret")).toBe(false);
    expect(trailOf(item)).toEqual(["sepia done 1", "compress done 1"]);
    expect(() => item.pixels).toThrow("pixels: true");
  });

  test("between image stages, the pixels, and each is decoded once", async () => {
    const { pool, jobs } = watchedPool();
    const result = await half
      .stage("a", () => {})
      .stage("b", keep)
      .rotate(90)
      .run(png, { pool });
    const { bytes } = await half.compress({ format: "rgba" }).run(png, inline);
    expect(result.value.pixels).toEqual({ data: bytes, width: 60, height: 40 });
    expect(() => result.value.bytes).toThrow("after the last image stage");
    expect(result).toMatchObject({ format: "png", width: 40, source: { format: "png", width: 120 } });
    expect(trailOf(result)).toEqual(["resize done 1", "a done 1", "b done 1", "rotate done 1", "compress done 1"]);
    expect(jobs()).toEqual(["pixels", "file"]);
  });

  test("with pixels: true, the pixels anywhere, and the result is as without it", async () => {
    const where = { pool: createPool({ workers: 1 }) };
    const [bare, plain] = [pipeline().compress(), half.compress({ quality: 50 })];
    const look = ["look", ({ pixels }) => ({ value: pixels.width }), { pixels: true }];
    for (const [steps, like, width] of [
      [
        pipeline()
          .stage(...look)
          .compress(),
        bare,
        120,
      ],
      [plain.stage(...look), plain, 60],
      [plain.stage("upload", ({ bytes }) => bytes).stage(...look), plain, 60],
    ]) {
      const { bytes } = await like.run(jpeg, where);
      expect(await steps.run(new Blob([jpeg]), where)).toMatchObject({ bytes, value: width });
    }
  });

  test("tags that were found earlier, and a file still comes out", async () => {
    const result = await half
      .tag()
      .stage("look", ({ tags }) => ({ value: tags }))
      .tag()
      .run(jpeg, inline);
    expect(result.value).toContain("landscape");
    expect(await sharp(result.bytes).metadata()).toMatchObject({ format: "jpeg", width: 60 });
  });

  test("an animation's first frame, and it stays an animation", async () => {
    const steps = pipeline().resize({ width: 20 }).stage("look", keep).flip("vertical");
    const { frames, warnings, value } = await steps.run(animation, inline);
    expect([frames, warnings, value.frames, value.pixels.width]).toEqual([3, [], 3, 20]);
  });
});

describe("what a stage returns", () => {
  test("pixels replace the picture, which keeps its format and its compress", async () => {
    const swap = ["swap", () => ({ image: red }), { pixels: true }];
    expect(
      await pipeline()
        .stage(...swap)
        .run(png, inline),
    ).toMatchObject({ format: "png", width: 8 });
    expect(
      await half
        .compress({ quality: 33 })
        .stage(...swap)
        .run(jpeg, inline),
    ).toMatchObject({ quality: 33, width: 8 });
    const { frames, warnings } = await pipeline()
      .stage(...swap)
      .run(animation, inline);
    expect([frames, warnings]).toEqual([1, [expect.stringContaining("3 frames")]]);
  });

  test("a file after the last image stage is the result as it is", async () => {
    const result = await half
      .tag()
      .stage("sign", () => ({ image: new Blob([png]) }))
      .run(jpeg, inline);
    expect(result).toMatchObject({ bytes: new Uint8Array(png), format: "png", width: 120, source: { format: "jpeg" } });
    expect(result.tags).toContain("landscape");
  });

  test("values feed the next stage and meta adds up, with no WebAssembly", async () => {
    const { pool, jobs } = watchedPool();
    const meta = { given: 1 };
    const result = await pipeline()
      .stage("double", ({ value }) => ({ value: value * 2, meta: { a: 1 } }))
      .stage("ignored", () => new Response("fine"))
      .stage("label", ({ value, meta }) => ({ value: `${value} ${meta.a}`, meta: { b: 2 } }))
      .run(21, { pool, meta });
    expect([result.value, result.meta, meta, jobs()]).toEqual(["42 1", { given: 1, a: 1, b: 2 }, { given: 1 }, []]);
  });

  test("a wrong image fails the stage", async () => {
    const error = await failureOf(half.stage("swap", () => ({ image: "a.png" })).run(jpeg, inline));
    expect(error).toMatchObject({ code: "stage-failed", stage: "swap", cause: { code: "invalid-option" } });
  });
});

describe("failing", () => {
  test("retries count the first try, and back off", async () => {
    const calls = [];
    const flaky = (_, { attempt }) => calls.push([attempt, Date.now()]) < 4 && boom();
    await onFakeClock(async () => {
      const result = await pipeline()
        .stage("flaky", flaky, { retry: { attempts: 4, delay: 10, factor: 3 } })
        .run(0);
      expect(trailOf(result)).toEqual(["flaky done 4"]);
    });
    expect(calls.map(([attempt, at]) => `${attempt}@${at - calls[0][1]}`)).toEqual(["1@0", "2@10", "3@40", "4@130"]);
  });

  test("retry.if stops early", async () => {
    const retry = { attempts: 9, delay: 0, if: (error, attempt) => error.message === "boom" && attempt < 2 };
    expect(trailOf(await failureOf(pipeline().stage("a", boom, { retry }).run(0)))).toEqual(["a failed 2"]);
  });

  test("a timeout aborts each attempt, even one that never answers", async () => {
    const signals = [];
    const hang = (_, { signal }) => signals.push(signal) && never();
    const error = await failureOf(
      pipeline()
        .stage("hang", hang, { timeout: 5, retry: { attempts: 2, delay: 0 } })
        .run(0),
    );
    expect(error).toMatchObject({ code: "timeout", stage: "hang" });
    expect(signals.map(({ reason }) => reason.code)).toEqual(["timeout", "timeout"]);
  });

  test("when skips, and onError: skip goes on", async () => {
    const { pool, jobs } = watchedPool();
    const result = await half
      .stage("large", boom, { when: ({ width }) => width > 60 })
      .compress()
      .stage("notify", boom, { onError: "skip" })
      .run(jpeg, { pool });
    expect(trailOf(result)).toEqual(["resize done 1", "large skipped 0", "compress done 1", "notify failed 1"]);
    expect(result.stages[3].error.cause.message).toBe("boom");
    expect(jobs()).toEqual(["file"]);
  });

  test("finished stages are undone last first, each seeing what it left, though one undo fails", async () => {
    const undone = [];
    const undo = ({ value }) => undone.push(value) && value === "b" && boom();
    const error = await failureOf(
      pipeline()
        .stage("a", () => ({ value: "a" }), { undo })
        .stage("b", () => ({ value: "b" }), { undo })
        .stage("skipped", boom, { undo, when: () => false })
        .stage("tolerated", boom, { undo, onError: "skip" })
        .stage("c", boom, { undo })
        .run(0),
    );
    expect(undone).toEqual(["b", "a"]);
    expect(error).toMatchObject({ code: "stage-failed", stage: "c", cause: { message: "boom" } });
    expect(error.stages.map(({ undo }) => undo)).toEqual(["done", "failed", undefined, undefined, undefined]);
  });

  test("a bad image undoes too, and so does an abort", async () => {
    const undo = vi.fn();
    const first = pipeline().stage("reserve", () => {}, { undo });
    await expect(first.compress().run(new Uint8Array(99), inline)).rejects.toMatchObject({ code: "unsupported" });
    const controller = new AbortController();
    const hang = first.stage("hang", () => controller.abort("stop") ?? never(), { onError: "skip", retry: {} });
    await expect(hang.run(0, { signal: controller.signal })).rejects.toBe("stop");
    expect(undo).toHaveBeenCalledTimes(2);
  });
});

test("a stage that finishes in spite of an abort is undone then", async () => {
  const [controller, finish, undone] = [new AbortController(), latch(), latch()];
  const upload = () => controller.abort("stop") ?? finish.opened;
  const steps = pipeline().stage("upload", upload, { undo: ({ value }) => undone.open(value) });
  await expect(steps.run(0, { signal: controller.signal })).rejects.toBe("stop");
  finish.open({ value: "receipt" });
  expect(await undone.opened).toBe("receipt");
});

describe("concurrency", () => {
  test("bounds a stage over separate runs", async () => {
    const [fn, meter] = metered(() => sleep(1));
    const steps = pipeline().stage("a", fn, { concurrency: 2 });
    await Promise.all([1, 2, 3, 4, 5].map((n) => steps.run(n)));
    expect(meter).toMatchObject({ most: 2, calls: 5 });
  });

  test("makes an assembly line: five items through four 30 ms stages take 240 ms, not 600", async () => {
    const line = [..."abcd"].reduce(
      (steps, name) => steps.stage(name, () => sleep(30), { concurrency: 1 }),
      pipeline(),
    );
    await onFakeClock(async () => {
      const start = Date.now();
      await collect(line.map([1, 2, 3, 4, 5]));
      expect(Date.now() - start).toBe(240);
    });
  });
});

describe("batch", () => {
  test("hands over full groups, and the rest after the wait", async () => {
    const groups = [];
    const square = (items) => groups.push(items.length) && items.map(({ value }) => ({ value: value ** 2 }));
    const steps = pipeline().stage("square", square, { batch: { size: 3, wait: 20 } });
    await onFakeClock(async () => {
      const outcomes = await collect(steps.map([1, 2, 3, 4, 5, 6, 7]));
      expect(outcomes.map(({ result }) => result.value)).toEqual([1, 4, 9, 16, 25, 36, 49]);
    });
    expect(groups).toEqual([3, 3, 1]);
  });

  test("an Error in the list fails its item, which is retried alone", async () => {
    const groups = [];
    const save = (items) =>
      groups.push(items.map(({ value }) => value)) && items.map(({ value }) => value === 2 && new Error("no"));
    const steps = pipeline().stage("save", save, { batch: { size: 3 }, retry: { attempts: 2 } });
    await onFakeClock(async () =>
      expect((await collect(steps.map([1, 2, 3]))).map(({ ok }) => ok)).toEqual([true, false, true]),
    );
    expect(groups).toEqual([[1, 2, 3], [2]]);
  });

  test("a list of the wrong length fails the whole group", async () => {
    const outcomes = await collect(
      pipeline()
        .stage("save", () => [{}], { batch: { size: 2, wait: 60_000 } })
        .map([1, 2]),
    );
    for (const { error } of outcomes) expect(error.message).toContain("2, one for each item");
  });

  test("cancelling one item does not abort its group's call", async () => {
    const save = async (_, { signal }) => {
      batch.cancel(0);
      await sleep(1);
      signal.throwIfAborted();
    };
    const batch = pipeline()
      .stage("save", save, { batch: { size: 2, wait: 60_000 } })
      .map([1, 2]);
    expect((await collect(batch)).map(({ ok }) => ok)).toEqual([false, true]);
  });
});
