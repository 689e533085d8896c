import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Canvas } from "../../../src/codecs/animation/canvas.ts";
import { showsThrough } from "../../../src/codecs/animation/frame.ts";
import { gatherPixels } from "../../../src/image/pixels.ts";
import { difference, paint } from "../../support/pictures.ts";
import { createWorkspace } from "../../support/workspace.ts";
import { composite } from "./frames.ts";

const side = fc.integer({ min: 1, max: 24 });
const place = fc.oneof(fc.constant(0), fc.nat(24));
const frame = fc
  .record({
    left: place,
    top: place,
    width: fc.oneof(side, fc.constant(24)),
    height: fc.oneof(side, fc.constant(24)),
    alpha: fc.boolean(),
    blend: fc.boolean(),
    dispose: fc.constantFrom("none", "background", "previous"),
    tint: fc.nat(255),
  })
  .map((frame) => ({
    ...frame,
    colorAt: (x, y) => [frame.tint, x * 9, y * 7, frame.alpha ? [255, 0, (x & 1) * 255, x * 10][y % 4] : 255],
  }));

test("composites as the plain way does, and claims alpha wherever there is any", async () => {
  const property = fc.asyncProperty(
    side,
    side,
    fc.array(frame, { minLength: 1, maxLength: 5 }),
    async (width, height, frames) => {
      const workspace = await createWorkspace();
      const alpha = showsThrough({ width, height }, frames);
      const canvas = new Canvas(workspace, { width, height, alpha }, frames);
      const data = gatherPixels(canvas.picture);
      for (const frame of frames) {
        const pointer = workspace.arena.copyOf(paint(frame.width, frame.height, frame.colorAt).data);
        await canvas.begin(frame);
        canvas.draw({ pointer, stride: frame.width * 4, top: 0, rows: frame.height });
        await canvas.show();
      }
      expect(difference(data, composite({ width, height }, frames)).largest).toBeLessThanOrEqual(2);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("see-through frames over an opaque one make no alpha", () => {
  const whole = { left: 0, top: 0, width: 8, height: 8, alpha: false, blend: true, dispose: "none" } as const;
  const patch = { ...whole, width: 2, alpha: true };
  expect(showsThrough(whole, [whole, patch, { ...patch, dispose: "previous" }, patch])).toBe(false);
  expect(showsThrough(whole, [{ ...whole, dispose: "background" }, whole])).toBe(false);
  expect(showsThrough(whole, [{ ...whole, dispose: "background" }, patch])).toBe(true);
});
