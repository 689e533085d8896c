import { pipeline } from "pixmill";
import sharp from "sharp";
import { expect, test } from "vitest";
import { directoryStorage } from "../../src/flow/storage/directory/index.ts";
import { fromRgba, photo } from "../support/pictures.ts";
import { node, scratchFolder, testEngine } from "./support.ts";

async function through(participant, attributes = {}) {
  const { engine } = testEngine({ storage: directoryStorage(scratchFolder()) });
  const image = await engine.blobs.put(await fromRgba(photo(120, 80)).png().toBuffer());
  const run = await engine.settled(
    await engine.register("small", participant).launch(node("small", attributes), { image }),
  );
  const widthOf = async (reference) =>
    (await sharp(await (await engine.blobs.get(reference)).arrayBuffer()).metadata()).width;
  return { image, widthOf, ...run };
}

test("a pipeline writes a reference under its own name, and leaves the original", async () => {
  const { fields, image, widthOf } = await through(pipeline().resize({ width: 60 }).tag());
  expect(fields).toMatchObject({
    image,
    small: { width: 60, height: 40, type: "image/png", tags: expect.arrayContaining(["landscape"]) },
  });
  expect([await widthOf(fields.small), await widthOf(fields.image)]).toEqual([60, 120]);
});

test("variants each get a blob, at the path in to", async () => {
  const sizes = pipeline().variants({
    a: (branch) => branch.resize({ width: 30 }),
    b: (branch) => branch.resize({ width: 15 }),
  });
  const { fields, widthOf } = await through(sizes, { to: "out.sizes" });
  const { variants } = fields.out.sizes;
  expect(await Promise.all([fields.out.sizes, variants.a, variants.b].map(widthOf))).toEqual([30, 30, 15]);
});

test("tagging alone refers to the source", async () => {
  const { fields, image } = await through(pipeline().tag());
  expect(fields.small).toMatchObject({ __blob__: image.__blob__, size: image.size, width: 120 });
});

test("a field that holds no image is an error that names it", async () => {
  expect((await through(pipeline().tag(), { from: "photo" })).errors[0].message).toContain(
    'The field "photo" holds null',
  );
});
