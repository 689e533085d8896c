import * as fc from "fast-check";
import { expect, test } from "vitest";
import { random } from "../support/pictures.ts";
import { createWorkspace } from "../support/workspace.ts";

function plainTile(at, left, rows) {
  const tile = [0, 0, 0, 0];
  const values = [];
  for (let y = 0; y < rows; y++) {
    for (let x = left; x < left + 16; x++) {
      values.push(at(x, y));
      if (y === 0 || y === rows - 1) continue;
      const [west, east, north, south] = [at(x - 1, y), at(x + 1, y), at(x, y - 1), at(x, y + 1)];
      const steps = [west, east, north, south].map((neighbour) => Math.abs(neighbour - at(x, y)));
      const largest = Math.max(...steps);
      tile[0] += Math.hypot(...steps) ** 2;
      tile[1] += (west - east) ** 2 + (north - south) ** 2;
      if (largest <= 12) tile[largest ? 3 : 2]++;
    }
  }
  return [...tile.map((sum) => sum / (16 * (rows - 2))), Math.min(...values), Math.max(...values)];
}

test("measureTiles matches its plain twin", async () => {
  const { arena, kernels } = await createWorkspace();
  const ranges = fc.constantFrom(1.2, 20, 256);
  const property = fc.property(
    fc.integer({ min: 18, max: 70 }),
    fc.integer({ min: 3, max: 16 }),
    ranges,
    (width, rows, range) => {
      const next = random(width);
      const samples = Uint8Array.from({ length: width * rows }, () => next() * range);
      const lefts = Array.from({ length: Math.ceil((width - 2) / 16) }, (_, i) => Math.min(1 + 16 * i, width - 17));
      const expected = lefts.flatMap((left) => plainTile((x, y) => samples[y * width + x], left, rows));
      const tiles = arena.allocate(expected.length * 4);
      const end = kernels.measureTiles(tiles, arena.copyOf(samples), width, width, rows);
      const actual = [...arena.view(Float32Array, tiles, (end - tiles) / 4)];
      expect(actual).toEqual(expected.map((value) => expect.closeTo(value, value > 100 ? 1 : 3)));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 50 });
});
