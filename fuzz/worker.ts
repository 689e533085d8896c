// Runs one target's cases, on a thread that can be stopped if one hangs.
import { parentPort, workerData } from "node:worker_threads";
import { PixmillError } from "../src/errors/pixmill-error.ts";
import { Arena } from "./checked/arena.ts";
import { Dice } from "./dice.ts";
import { TARGETS } from "./targets/index.js";

/** New seeds are made this often. */
const CASES_PER_GENERATION = 50_000;
/** A number that went wrong on its way to a message. */
const NONSENSE = /\b(NaN|undefined)\b/;

const { target, seed, from, cases, siteCount, current } = workerData;
const prepare = await TARGETS[target]();
const outcomes: Record<string, number> = {};
const reached = new Uint8Array(siteCount);

let caseOf: Awaited<ReturnType<typeof prepare>>;
let arena: Arena | undefined;

function noteReached(): void {
  for (const [site, has] of arena?.reached(siteCount).entries() ?? []) reached[site] |= has;
}

for (let index = from; index < from + cases; index++) {
  if (!caseOf || index % CASES_PER_GENERATION === 0) {
    current[0] = -1;
    caseOf = await prepare(new Dice(seed, ~Math.floor(index / CASES_PER_GENERATION)));
  }
  current[0] = index;
  const { input, about, run } = caseOf(new Dice(seed, index));
  let outcome: string;
  try {
    outcome = await run();
  } catch (error) {
    const isRefusal = error instanceof PixmillError && (typeof input === "string" || !NONSENSE.test(error.message));
    outcome = isRefusal ? error.code : "finding";
    if (!isRefusal) {
      const file = input instanceof Uint8Array ? new Uint8Array(input) : input;
      parentPort.postMessage({ finding: { index, input: file, about, report: error.stack } });
    }
  }
  outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  if (arena !== Arena.current && (!arena || index % 500 === 0)) {
    noteReached();
    arena = Arena.current;
  }
}
noteReached();
parentPort.postMessage({ done: { outcomes, reached } });
