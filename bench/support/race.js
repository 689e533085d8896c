// Times contenders against each other. It runs in pages too, so it imports nothing.

const FEWEST_ROUNDS = 3;
/** A contender this slow, in milliseconds, is timed on fewer rounds: long runs vary little. */
const SLOW = 600;

/** The lower quartile. Other work on the machine only ever adds time, and may do so for half of the rounds. */
export const typical = (numbers) => numbers.toSorted((a, b) => a - b)[(numbers.length - 1) >> 2];
export const geometricMean = (numbers) => Math.exp(numbers.reduce((sum, n) => sum + Math.log(n), 0) / numbers.length);

/**
 * Gives `{ ms, bytes }` for each contender, a function that returns its output. They take turns, so that drift in the
 * machine's speed hits all alike, until `budget` milliseconds are spent. The first round is a warm-up.
 * A peer that fails in it gives `{ ms: NaN }`, so that the others still race.
 */
export async function race(contenders, budget) {
  const lanes = [];
  const results = {};
  for (const [name, run] of Object.entries(contenders)) {
    try {
      await run();
      lanes.push({ name, run, times: [] });
    } catch (error) {
      if (!("pixmill" in contenders) || name === "pixmill") throw error;
      console.error(`${name} failed: ${error.message}`);
      results[name] = { ms: NaN };
    }
  }
  const fewest = ({ times }) => (budget === 0 || times[0] > SLOW ? 1 : FEWEST_ROUNDS);
  const end = performance.now() + budget;
  for (let due = lanes; due.length > 0;) {
    for (const lane of due) {
      const start = performance.now();
      const output = await lane.run();
      lane.times.push(performance.now() - start);
      lane.bytes = output?.byteLength ?? output?.size;
    }
    due = performance.now() < end ? lanes : lanes.filter((lane) => lane.times.length < fewest(lane));
  }
  for (const { name, times, bytes } of lanes) results[name] = { ms: typical(times), bytes };
  return results;
}

/** Races on each input in turn, and gives the geometric means. */
export async function raceOver(inputs, contendersFor, budget) {
  const results = [];
  for (const input of inputs) results.push(await race(await contendersFor(input), budget / inputs.length));
  const mean = (name, key) => geometricMean(results.map((result) => result[name][key]));
  return Object.fromEntries(
    Object.keys(results[0]).map((name) => [name, { ms: mean(name, "ms"), bytes: mean(name, "bytes") }]),
  );
}
