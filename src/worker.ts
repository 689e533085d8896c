// The entry "pixmill/worker", for a worker file of the user's own.
import type { Plugin } from "./codecs/plugin.ts";
import type { PluginLink } from "./codecs/plugin-link.ts";
import { PixmillError } from "./errors/pixmill-error.ts";
import { callback, options } from "./errors/rules.ts";
import { Context, type StageContext } from "./pipeline/context.ts";
import { type Item, withAbsences } from "./pipeline/result.ts";
import type { StageRequest } from "./pipeline/user-stage.ts";
import { checkPlugins, linkPlugins } from "./pool/plugins.ts";
import { describe } from "./worker/describe.ts";
import { type Errand, type Extras, startService } from "./worker/service.ts";

export { PixmillError };

export interface ServeOptions {
  /** Plug-in codecs, which then run in this worker. */
  codecs?: readonly Plugin[];
  /** Functions that a pipeline can name with `stage(name)`. Each gets an item, or a list of them under `batch`. */
  stages?: Record<string, (item: Item<never, never> & Item<never, never>[], context: StageContext) => unknown>;
}

const checkOptions = options<ServeOptions>({
  codecs: checkPlugins,
  stages: (value, name) =>
    Object.fromEntries(Object.entries(Object(value)).map(([key, fn]) => [key, callback<never>(fn, `${name}.${key}`)])),
});

/** A library may hold this thread for a long time, which the pool must not take for death. */
function linkHere(codecs: readonly Plugin[], pool: PluginLink, errand: Errand): PluginLink {
  const link = linkPlugins(codecs, { ...errand, inline: true }, pool);
  const hushed = <T>(work: () => Promise<T>) => {
    errand.hush(true);
    return work().finally(() => errand.hush(false));
  };
  return {
    ...link,
    decode: (...args) => hushed(() => link.decode(...args)),
    encode: (...args) => hushed(() => link.encode(...args)),
  };
}

/** Makes this worker one of a pool's. Start its file with `createPool({ createWorker })`. */
export function serve(settings?: ServeOptions): void {
  const { codecs = [], stages: named = {} } = checkOptions(settings, "serve");
  const stages = new Map(Object.entries(named));
  const stage: Extras["stage"] = (name, request, scope, add) => {
    const fn = stages.get(name);
    if (!fn) {
      const served = [...stages.keys()].join(", ") || "none";
      throw new PixmillError(
        "invalid-option",
        `The worker has no stage "${name}". Add it to serve({ stages }), which has: ${served}.`,
      );
    }
    const { items, batched, attempt } = request as StageRequest;
    const shown = items.map(({ present, absences }) => withAbsences<Item>(present, absences));
    return fn((batched ? shown : shown[0]) as never, new Context(scope, attempt, add));
  };
  startService({ stage, describe, link: (pool, errand) => linkHere(codecs, pool, errand) });
}
