import { PixmillError, type StageRecord } from "../errors/pixmill-error.ts";
import type { Pixels } from "../image/shape.ts";
import type { Rendition } from "../worker/job.ts";

export interface Result<Value = unknown> {
  /** The finished file. Reading it throws when nothing was encoded, as after a `tag` alone. */
  bytes: Uint8Array<ArrayBuffer>;
  /** The length of `bytes`. A result that has none has the size 0. */
  size: number;
  type: string;
  format: string;
  width: number;
  height: number;
  frames: number;
  quality?: number;
  source: { format: string; width: number; height: number; size: number; name?: string };
  tags: string[];
  analysis?: Rendition["analysis"];
  variants: Record<string, Result<Value>>;
  warnings: string[];
  /** Carried from stage to stage. */
  meta: Record<string, unknown>;
  /** What the last data stage gave. */
  value: Value;
  stages: StageRecord[];
}

/** What a stage sees: the result so far. Of `bytes` and `pixels`, reading the one that is absent throws. */
export interface Item<In = unknown, Value = unknown> extends Result<Value> {
  input: In;
  index: number;
  pixels: Pixels;
}

/** The message for each property that is not there. */
export type Absences = Readonly<Record<string, string>>;

const descriptors = new WeakMap<Absences, PropertyDescriptorMap>();

function describeAbsences(absences: Absences): PropertyDescriptorMap {
  const throwing = Object.entries(absences).map(([key, message]) => {
    const get = () => {
      throw new PixmillError("invalid-option", message);
    };
    return [key, { get, configurable: true }];
  });
  return Object.fromEntries(throwing);
}

/**
 * Makes each absent property throw when it is read, since an empty file written in silence is lost data.
 * They are not enumerable, so the object can still be logged, spread and cloned.
 */
export function withAbsences<T>(present: object, absences: Absences): T {
  if (!descriptors.has(absences)) descriptors.set(absences, describeAbsences(absences));
  return Object.defineProperties(present, descriptors.get(absences) as PropertyDescriptorMap) as T;
}
