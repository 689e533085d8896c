// What the suites time inside a page.
import { timeCalls } from "../support/calls.js";
import { race, raceOver } from "../support/race.js";
import { THUMBNAILERS } from "../support/thumbnailers.js";
import { RIVALS } from "./rivals.js";

export const calls = (files, name, budget) => timeCalls(THUMBNAILERS[name], files, budget);

async function load(names, job) {
  return Promise.all(names.map(async (name) => [name, await RIVALS[name](job)]));
}

export async function warm(files, names, job, budget) {
  const rivals = await load(names, job);
  const on = (file) => Object.fromEntries(rivals.map(([name, run]) => [name, () => run(file)]));
  return raceOver(Object.values(files), on, budget);
}

/** All the files are asked for at once, so each rival uses what cores it can. */
export async function batch(files, names, job, budget) {
  const rivals = await load(names, job);
  const onAll = (run) => async () => void (await Promise.all(Object.values(files).map((file) => run(file))));
  return race(Object.fromEntries(rivals.map(([name, run]) => [name, onAll(run)])), budget);
}

export async function first({ file }, name, job) {
  const start = performance.now();
  const output = await (await RIVALS[name](job))(file);
  return { ms: performance.now() - start, bytes: output.byteLength ?? output.size };
}
