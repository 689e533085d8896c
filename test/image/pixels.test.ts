import { expect, test } from "vitest";
import { gatherPixels, streamPixels } from "../../src/image/pixels.ts";
import { photo } from "../support/pictures.ts";
import { createWorkspace } from "../support/workspace.ts";

test("pixels come out as they went in", async () => {
  const pixels = photo(37, 41, { alpha: true });
  const { picture, run } = streamPixels(await createWorkspace(), pixels, true);
  const gathered = gatherPixels(picture);
  await run();
  expect(gathered).toEqual(pixels.data);
});
