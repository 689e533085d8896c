// Runs one image job, and holds what comes of it to the library's promises.
import assert from "node:assert";
import { PixmillError } from "../src/errors/pixmill-error.ts";
import { DEFAULT_LIMITS } from "../src/image/limits.ts";
import { operationOf } from "../src/ops/operations.ts";
import { linkPlugins } from "../src/pool/plugins.ts";
import { compileKernels } from "../src/runtime/assets.ts";
import { Scope } from "../src/scheduler/scope.ts";
import { Engine } from "../src/worker/engine.ts";
import type { Dice } from "./dice.ts";
import { BARE } from "./steps.ts";

export const module = await compileKernels();
const warm = new Engine(module);
const MARGIN = 64;

export const USUAL = { ...DEFAULT_LIMITS, pixels: 70_000, totalPixels: 140_000, memory: 24 * 2 ** 20 };
const ROOMY = { ...USUAL, pixels: 3e6, totalPixels: 6e6, memory: 90 * 2 ** 20 };

const plugins = linkPlugins([], { limits: USUAL, scope: new Scope(), inline: true, warn() {} });
export const HOST = { plugins, reserve() {}, pause() {} };

const checked = ({ name, options, branches }) =>
  branches
    ? { name, branches: Object.fromEntries(Object.entries(branches).map(([key, steps]) => [key, steps.map(checked)])) }
    : { name, options: operationOf(name).check(options, name) };

/** Workers reuse the buffer that a file comes in, so what lies around it is another job's. */
function surrounded(input, filler: number) {
  if (!(input instanceof Uint8Array)) return input;
  const room = Buffer.allocUnsafe(input.length + 2 * MARGIN).fill(filler);
  room.set(input, MARGIN);
  return new Uint8Array(room.buffer, room.byteOffset + MARGIN, input.length);
}

/** Gives the result, or the `PixmillError`. The engine reports a trap as one, which here it must not. */
async function attempt(engine: Engine, job, filler: number) {
  try {
    return await engine.run({ ...job, input: surrounded(job.input, filler) }, HOST);
  } catch (error) {
    let root = error;
    while (root instanceof PixmillError && root.cause) root = root.cause;
    if (root instanceof PixmillError) return error;
    throw root;
  }
}

const essence = (outcome) => (outcome instanceof Error ? outcome.message : { ...outcome, times: undefined });

async function checkOutput({ bytes, format, width, height }): Promise<void> {
  if (format === "rgba") return assert.equal(bytes.length, width * height * 4, "The pixels do not fill the size.");
  const job = { input: bytes, steps: [BARE], output: "file", limits: ROOMY, partial: false };
  const again = await attempt(warm, job, 0);
  assert(!(again instanceof Error), `The output cannot be read: ${again.message}`);
  assert.deepEqual([again.width, again.height], [width, height], "The output has another size than it is said to.");
}

/** `scrutiny` is how often the job is also run on a new instance, and its output read back. */
export function imageCase(dice: Dice, input, steps, { scrutiny = 0.03, roomy = dice.chance(0.0005) } = {}) {
  const partial = dice.chance(0.6);
  const [repeats, readsBack] = [dice.chance(scrutiny), dice.chance(scrutiny * 10)];
  async function run(): Promise<string> {
    const job = { input, steps: steps.map(checked), output: "file", limits: roomy ? ROOMY : USUAL, partial };
    const outcome = await attempt(warm, job, 0xff);
    if (repeats) {
      const fresh = await attempt(new Engine(module), job, 0);
      assert.deepStrictEqual(essence(outcome), essence(fresh), "A new instance gives another outcome.");
    }
    if (outcome instanceof Error) throw outcome;
    if (readsBack) await checkOutput(outcome);
    return outcome.warnings.length ? "warned" : "result";
  }
  return { input, about: { steps, partial, roomy }, run };
}
