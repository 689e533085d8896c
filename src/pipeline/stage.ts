// The kinds of stage that a pipeline is a list of.
import { boolean, bound, callback, fields, integer, number, oneOf, optional, options } from "../errors/rules.ts";
import type { Pixels } from "../image/shape.ts";
import type { ImageInput } from "../pool/input.ts";
import { LONGEST_TIMER } from "../scheduler/retry.ts";
import type { Step } from "../worker/job.ts";
import type { StageContext } from "./context.ts";
import type { Item } from "./result.ts";
import type { UserStage } from "./user-stage.ts";

type Later<T> = T | PromiseLike<T>;

/** What a stage may return. Anything else is ignored. */
export interface StageOutput<Value = unknown> {
  image?: ImageInput;
  value?: Value;
  meta?: Record<string, unknown>;
}

export type StageFunction<In = unknown, Value = unknown> = (
  item: Item<In, Value>,
  context: StageContext<In>,
) => unknown;

/** It returns nothing, or a list with an output for each item. An `Error` in the list fails that item alone. */
export type BatchFunction<In = unknown, Value = unknown> = (
  items: Item<In, Value>[],
  context: StageContext<In>,
) => unknown;

/** It may be called again once what it reads of the picture is ready, so it should change nothing. */
export type Test<In = unknown, Value = unknown> = (item: Item<In, Value>) => unknown;

export type Classify = (sample: Pixels, context: { readonly signal: AbortSignal }) => Later<readonly string[]>;

export interface RetryOptions {
  /** Tries in all, counting the first. The default is 3. */
  attempts?: number;
  /** Milliseconds before the second try. The default is 100. */
  delay?: number;
  /** What each delay is multiplied by to give the next. The default is 2. */
  factor?: number;
  /** Whether an error is worth another try. By default all are. */
  if?: (error: Error, attempt: number) => unknown;
}

export interface BatchOptions {
  size: number;
  /** The most milliseconds that an item waits for its group to fill. The default is 50. */
  wait?: number;
}

export interface StageOptions<In = unknown, Value = unknown> {
  when?: Test<In, Value>;
  retry?: RetryOptions;
  /** Milliseconds for each attempt. */
  timeout?: number;
  onError?: "fail" | "skip";
  /** Runs if a later stage fails or the item is aborted. It sees the item as this stage left it. */
  undo?: (item: Item<In, Value>) => unknown;
  /** The most calls at once, over all items. */
  concurrency?: number;
  batch?: BatchOptions;
  /** Whether the stage sees `item.pixels` wherever it stands. */
  pixels?: boolean;
}

export const checkStageOptions = options<StageOptions>({
  when: callback,
  retry: options<RetryOptions>({
    attempts: bound(1),
    delay: number(0, LONGEST_TIMER),
    factor: number(1),
    if: callback,
  }),
  timeout: number(1, LONGEST_TIMER),
  onError: oneOf(["fail", "skip"]),
  undo: callback,
  concurrency: bound(1),
  batch: fields<BatchOptions>({ size: integer(1), wait: optional(number(0, LONGEST_TIMER)) }),
  pixels: boolean,
});

/** A stage that the engine runs. */
export interface BuiltIn {
  readonly kind: "built-in";
  readonly step: Step;
  /** Its entry in the pipeline's JSON. */
  readonly json: unknown;
  readonly classify?: Classify;
}

export interface Route {
  readonly kind: "when";
  readonly test: Test;
  /** For a test that holds, and for one that does not. */
  readonly branches: Readonly<Record<"matched" | "otherwise", readonly Stage[]>>;
}

/** `variants` whose branches the engine cannot run together, because one has a stage of the user's. */
export interface Fork {
  readonly kind: "variants";
  readonly branches: Readonly<Record<string, readonly Stage[]>>;
}

export type Stage = BuiltIn | UserStage | Route | Fork;

/** The stages and all that are in their branches. */
export function flatten(stages: readonly Stage[]): Stage[] {
  return stages.flatMap((stage) =>
    "branches" in stage ? [stage, ...Object.values(stage.branches).flatMap(flatten)] : stage,
  );
}

/** Whether a stage, or one in its branches, passes a test. */
export function holds(stage: Stage, test: (inner: Stage) => boolean): boolean {
  return (
    test(stage) ||
    ("branches" in stage &&
      Object.values(stage.branches)
        .flat()
        .some((inner) => holds(inner, test)))
  );
}

export const isImageStage = (stage: Stage): boolean => stage.kind === "built-in" || stage.kind === "variants";

export const readsImage = (stage: Stage): boolean =>
  isImageStage(stage) || (stage.kind === "user" && stage.options.pixels === true);

export const makesFile = (stage: Stage): boolean =>
  stage.kind === "variants" || (stage.kind === "built-in" && stage.step.name !== "tag");
