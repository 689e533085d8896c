// The entry "pixmill/worker", for a worker file of the user's own.
import { PixmillError } from "./errors/pixmill-error.ts";
import { callback, options } from "./errors/rules.ts";
import { Context, type StageContext } from "./pipeline/context.ts";
import { type Item, withAbsences } from "./pipeline/result.ts";

import type { StageRequest } from "./pipeline/user-stage.ts";
import { startService } from "./worker/service.ts";

export { PixmillError };

export interface ServeOptions {
  /** Functions that a pipeline can name with `stage(name)`. Each gets an item, or a list of them under `batch`. */
  stages?: Record<string, (item: Item<never, never> & Item<never, never>[], context: StageContext) => unknown>;
}

const checkOptions = options<ServeOptions>({
  stages: (value, name) =>
    Object.fromEntries(Object.entries(Object(value)).map(([key, fn]) => [key, callback<never>(fn, `${name}.${key}`)])),
});

/** Makes this worker one of a pool's. Start its file with `createPool({ createWorker })`. */
export function serve(settings?: ServeOptions): void {
  const stages = new Map(Object.entries(checkOptions(settings, "serve").stages ?? {}));
  startService((name, request, scope, add) => {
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
  });
}
