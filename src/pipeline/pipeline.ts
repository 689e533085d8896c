import { PixmillError } from "../errors/pixmill-error.ts";
import { callback, invalid, oneOf, options, rule } from "../errors/rules.ts";
import type { Region } from "../image/shape.ts";
import type { CompressOptions } from "../ops/compress/options.ts";
import type { ConvolveOptions } from "../ops/filters/convolve.ts";
import type { OverlayOptions } from "../ops/filters/overlay.ts";
import type { OverlayImage } from "../ops/filters/overlay-image.ts";
import type { SharpenOptions } from "../ops/filters/sharpen.ts";
import type { ResizeOptions } from "../ops/geometry/resize.ts";
import type { FlipDirection } from "../ops/geometry/turn.ts";
import { OPERATIONS, operationOf } from "../ops/operations.ts";
import { holdErrors } from "../pool/input.ts";
import { follow, Scope } from "../scheduler/scope.ts";
import type { Source } from "../scheduler/source.ts";
import { Batch, type MapOptions } from "./batch.ts";
import { runItem } from "./journey.ts";
import { entryOf, type PipelineJSON, type PipelineSource, readEntries, toJSON, variantsToJSON } from "./json.ts";
import type { Result } from "./result.ts";
import { RUN_RULES, type RunOptions, settle } from "./settings.ts";
import {
  type BatchFunction,
  type BatchOptions,
  type BuiltIn,
  type Classify,
  checkStageOptions,
  holds,
  isImageStage,
  type Stage,
  type StageFunction,
  type StageOptions,
  type Test,
} from "./stage.ts";
import { UserStage } from "./user-stage.ts";

export interface TagOptions {
  /** Your own classifier. It gets a small copy of the picture, on the calling thread, and its labels join `tags`. */
  classify?: Classify;
}

/** Builds a branch from the empty pipeline that it is given. A ready pipeline will do too. */
export type Branch<In, Value> = ((branch: Pipeline<In, Value>) => Pipeline<In, Value>) | Pipeline<In, Value>;

const checkRunOptions = options<RunOptions>(RUN_RULES);
const checkTagOptions = options<TagOptions>({ classify: callback });
const checkName = rule<string>("a string that is not empty", (value) => typeof value === "string" && value !== "");
const checkBranches = rule<object>(
  "an object with at least one named branch",
  (value) => typeof value === "object" && !Array.isArray(value) && Object.keys(value ?? {}).length > 0,
);

const isPlain = (stage: Stage): stage is BuiltIn => stage.kind === "built-in" && !stage.classify;

const mapValues = <A, B>(
  record: Readonly<Record<string, A>>,
  change: (value: A, key: string) => B,
): Record<string, B> => Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));

function refuseToAdd(): never {
  throw new PixmillError("invalid-option", "add() needs a batch to add to. Use map([input]) instead of run(input).");
}

/** Built-in stages after `variants` apply to each variant. The engine sees to that, but not for branches that run apart. */
function append(stages: readonly Stage[], stage: Stage): Stage[] {
  const last = stages.at(-1);
  if (last?.kind === "variants" && isImageStage(stage)) {
    return stages.with(-1, { ...last, branches: mapValues(last.branches, (branch) => append(branch, stage)) });
  }
  if (holds(stage, isImageStage) && stages.some((earlier) => holds(earlier, ({ kind }) => kind === "variants"))) {
    throw new PixmillError(
      "invalid-option",
      "These variants are finished by now. Put this image stage in their branches.",
    );
  }
  return [...stages, stage];
}

/** An immutable list of stages. Each method returns a new pipeline, and checks its options at once. */
export class Pipeline<In = unknown, Value = unknown> {
  readonly #stages: readonly Stage[];

  constructor(stages: readonly Stage[] = []) {
    this.#stages = stages;
  }

  resize(options: ResizeOptions): Pipeline<In, Value> {
    return this.#builtIn("resize", options);
  }

  /** A region of the picture as it is displayed. */
  crop(region: Region): Pipeline<In, Value> {
    return this.#builtIn("crop", region);
  }

  /** Clockwise, by a multiple of 90. */
  rotate(degrees: number): Pipeline<In, Value> {
    return this.#builtIn("rotate", degrees);
  }

  flip(direction: FlipDirection): Pipeline<In, Value> {
    return this.#builtIn("flip", direction);
  }

  /** From 0, unchanged, to 1, the default. */
  grayscale(amount?: number): Pipeline<In, Value> {
    return this.#builtIn("grayscale", amount);
  }

  /** From 0, unchanged, to 1, the default. */
  sepia(amount?: number): Pipeline<In, Value> {
    return this.#builtIn("sepia", amount);
  }

  /** 0 is black and 1 is unchanged. */
  brightness(amount: number): Pipeline<In, Value> {
    return this.#builtIn("brightness", amount);
  }

  /** 0 is all grey and 1 is unchanged. */
  contrast(amount: number): Pipeline<In, Value> {
    return this.#builtIn("contrast", amount);
  }

  /** 0 has no colour and 1 is unchanged. */
  saturation(amount: number): Pipeline<In, Value> {
    return this.#builtIn("saturation", amount);
  }

  /** From -1 to 1. It moves dull colours more than vivid ones. */
  vibrance(amount: number): Pipeline<In, Value> {
    return this.#builtIn("vibrance", amount);
  }

  /** Gaussian, with a standard deviation in pixels. */
  blur(sigma: number): Pipeline<In, Value> {
    return this.#builtIn("blur", sigma);
  }

  /** An unsharp mask on luminance. */
  sharpen(options?: SharpenOptions): Pipeline<In, Value> {
    return this.#builtIn("sharpen", options);
  }

  convolve(options: ConvolveOptions): Pipeline<In, Value> {
    return this.#builtIn("convolve", options);
  }

  /** Lays another image over the picture, as a watermark. */
  overlay(image: OverlayImage, options?: OverlayOptions): Pipeline<In, Value>;
  overlay(options: OverlayOptions & { image: OverlayImage }): Pipeline<In, Value>;
  overlay(first: unknown, options?: OverlayOptions): Pipeline<In, Value> {
    return this.#builtIn("overlay", Object.hasOwn(Object(first), "image") ? first : { ...options, image: first });
  }

  compress(options?: CompressOptions): Pipeline<In, Value> {
    return this.#builtIn("compress", options);
  }

  /** Finds `tags` and an `analysis`. Alone, it encodes nothing. */
  tag(options?: TagOptions): Pipeline<In, Value> {
    const { classify } = checkTagOptions(options, "tag");
    return this.#with({
      kind: "built-in",
      step: { name: "tag", options: { sample: !!classify } },
      json: "tag",
      classify,
    });
  }

  /** Several outputs from one decode, in `result.variants`. The result itself is the first. */
  variants(named: Readonly<Record<string, Branch<In, Value>>>): Pipeline<In, Value> {
    checkBranches(named, "variants");
    const branches = mapValues(named, (branch, name) => Pipeline.#stagesOf(branch, `variants.${name}`));
    if (!Object.values(branches).flat().every(isPlain)) return this.#with({ kind: "variants", branches });
    const steps = mapValues(branches, (stages) => stages.filter(isPlain).map(({ step }) => step));
    return this.#with({
      kind: "built-in",
      step: { name: "variants", branches: steps },
      json: variantsToJSON(branches),
    });
  }

  /** Sends each item one way or the other. A test that reads only the size decodes nothing. */
  when(
    test: Test<In, Value>,
    matched: Branch<In, Value>,
    otherwise: Branch<In, Value> = new Pipeline(),
  ): Pipeline<In, Value> {
    return this.#with({
      kind: "when",
      test: callback(test, "when's test"),
      branches: {
        matched: Pipeline.#stagesOf(matched, "when's branch"),
        otherwise: Pipeline.#stagesOf(otherwise, "when's other branch"),
      },
    });
  }

  /** A step of your own, on the calling thread. With no function, it names one given to `serve`, in a worker. */
  stage(
    name: string,
    fn: BatchFunction<In, Value>,
    options: StageOptions<In, Value> & { batch: BatchOptions },
  ): Pipeline<In, Value>;
  stage(name: string, fn: StageFunction<In, Value>, options?: StageOptions<In, Value>): Pipeline<In, Value>;
  stage(name: string, options?: StageOptions<In, Value>): Pipeline<In, Value>;
  stage(name: string, second?: unknown, third?: unknown): Pipeline<In, Value> {
    checkName(name, "A stage's name");
    const [fn, given] = typeof second === "object" && third === undefined ? [undefined, second] : [second, third];
    const checked = fn === undefined ? fn : callback<StageFunction>(fn, `The second argument of the stage "${name}"`);
    return this.#with(new UserStage(name, checked, checkStageOptions(given, `stage("${name}")`)));
  }

  async run(input: In, options?: RunOptions): Promise<Result<Value>> {
    const checked = checkRunOptions(options, "run");
    holdErrors(input);
    const scope = new Scope();
    const stopFollowing = follow(checked.signal, (reason) => scope.abort(reason));
    try {
      return (await runItem(this.#stages, input, 0, settle(checked, refuseToAdd), scope)) as Result<Value>;
    } finally {
      stopFollowing();
    }
  }

  /** Streams any number of inputs through, in bounded memory. One bad item never ends the batch. */
  map<Given extends In>(inputs: Source<Given>, options?: MapOptions): Batch<Given, Value> {
    return new Batch(this.#stages, inputs, options);
  }

  /** The form that `pipeline(json)` reads. It throws if a stage holds a function. */
  toJSON(): PipelineJSON {
    return toJSON(this.#stages);
  }

  #with(stage: Stage): Pipeline<In, Value> {
    return new Pipeline(append(this.#stages, stage));
  }

  #builtIn(name: keyof typeof OPERATIONS, argument: unknown): Pipeline<In, Value> {
    const step = { name, options: operationOf(name).check(argument, name) };
    return this.#with({ kind: "built-in", step, json: entryOf(name, step.options) });
  }

  static #stagesOf<In, Value>(branch: Branch<In, Value>, name: string): readonly Stage[] {
    const built = typeof branch === "function" ? branch(new Pipeline()) : branch;
    return built instanceof Pipeline
      ? built.#stages
      : invalid(name, "a pipeline, or a function that returns one", built);
  }
}

const checkStageName = oneOf([...Object.keys(OPERATIONS), "variants", "stage"]);

/** Starts a pipeline, empty or from its JSON. */
export function pipeline<In = unknown, Value = unknown>(json?: PipelineSource): Pipeline<In, Value> {
  let chain = new Pipeline<In, Value>();
  for (const { name, argument } of json === undefined ? [] : readEntries(json)) {
    checkStageName(name, "A stage's name");
    if (name === "variants") {
      chain = chain.variants(
        mapValues(checkBranches(argument, name) as Record<string, PipelineSource>, (stages) => pipeline(stages)),
      );
    } else if (name === "stage") {
      const { name: served, ...settings } = typeof argument === "string" ? { name: argument } : Object(argument);
      chain = chain.stage(served, settings);
    } else {
      chain = chain[name as "compress"](argument as never);
    }
  }
  return chain;
}
