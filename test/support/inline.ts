// Runs pipelines on the test's own thread.
import { createPool } from "../../src/index.ts";

export const pool = createPool({ workers: 0 });

export const run = (steps, input, options = {}) => steps.run(input, { pool, ...options });

/** What the steps give, as RGBA pixels. */
export async function render(steps, input, options = {}) {
  const { bytes, width, height } = await run(steps.compress({ format: "rgba" }), input, options);
  return { data: bytes, width, height };
}

export const pixelAt = ({ data, width }, x, y) => [...data.subarray((y * width + x) * 4, (y * width + x + 1) * 4)];
