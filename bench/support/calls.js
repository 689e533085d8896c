// The first call and the warm ones, timed in the same way in every runtime.
import { race } from "./race.js";

export const SIDES = { large: 1024, small: 96 };

/** Gives milliseconds. The first call's include `start`, which loads the library and gives its thumbnail function. */
export async function timeCalls(start, { large, small }, budget) {
  const begun = performance.now();
  const thumbnail = await start();
  await thumbnail(large, SIDES.large);
  const first = performance.now() - begun;
  const warm = async (file, side) => (await race({ only: () => thumbnail(file, side) }, budget / 2)).only.ms;
  return { first, large: await warm(large, SIDES.large), small: await warm(small, SIDES.small) };
}
