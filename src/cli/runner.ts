// Chooses the thread for each image. Workers take tens of milliseconds to start, which a small job would not earn back.
import { createPool, type Pipeline, type Pool, type Result } from "../index.ts";
import { checkLimits } from "../pipeline/settings.ts";
import { countCores } from "../runtime/environment.ts";
import { codecsFor } from "./codecs.ts";
import type { Flags } from "./flags.ts";
import type { Input, Inputs } from "./inputs.ts";
import { open } from "./reading.ts";
import { formatsOf } from "./stages.ts";

const SMALL_BATCH = { files: 32, bytes: 2e6 };
/** A small batch that has kept this thread busy for so long is slow after all, and the rest goes to workers. */
const PATIENCE_MS = 100;

export interface Extent {
  readonly several: boolean;
  readonly small: boolean;
}

export interface Runner {
  readonly workers: number;
  run(input: Input, signal: AbortSignal): Promise<Result>;
}

/** Lists no further than it must. */
export async function extentOf(inputs: Inputs): Promise<Extent> {
  let [files, bytes] = [0, 0];
  for await (const { stats } of inputs.list()) {
    bytes += Number(stats?.size ?? 0);
    if (++files > 1 && (files > SMALL_BATCH.files || bytes > SMALL_BATCH.bytes)) return { several: true, small: false };
  }
  return { several: files > 1, small: true };
}

export async function createRunner(chain: Pipeline, flags: Flags, { several, small }: Extent): Promise<Runner> {
  const options = { partial: flags.partial, limits: checkLimits(flags.limit ?? {}, "--limit") };
  const codecs = await codecsFor(formatsOf(chain));
  const workers = flags.workers ?? countCores();
  const [here, elsewhere] = [0, workers].map((count) => createPool({ workers: count, codecs }));
  const hasSlowEncoder = codecs.some(({ encoder }) => encoder);
  const startsHere = flags.workers === undefined && (!several || (small && !hasSlowEncoder));
  let patience = startsHere ? PATIENCE_MS : 0;
  let previous: Promise<unknown> = Promise.resolve();

  async function run(input: Input, signal: AbortSignal): Promise<Result> {
    const runOn = (pool: Pool) => chain.run(open(input), { ...options, pool, signal });
    const attempt = previous.then(() => {
      if (patience <= 0) return undefined;
      const start = performance.now();
      return runOn(here).finally(() => (patience -= performance.now() - start));
    });
    previous = attempt.catch(() => {});
    return (await attempt) ?? runOn(elsewhere);
  }

  return { workers, run };
}
