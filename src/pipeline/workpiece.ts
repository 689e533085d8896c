import { rgba } from "../codecs/rgba.ts";
import { PixmillError, type StageRecord } from "../errors/pixmill-error.ts";
import { listOf, text } from "../errors/rules.ts";
import type { Pixels, Size } from "../image/shape.ts";
import { shownSize, wholeView } from "../ops/geometry/view.ts";
import { operationOf } from "../ops/operations.ts";
import { Input, isImageInput, isPixels } from "../pool/input.ts";
import type { Scope } from "../scheduler/scope.ts";
import type { Job, JobResult, Origin, Step } from "../worker/job.ts";
import type { Result } from "./result.ts";
import type { Settings } from "./settings.ts";
import type { BuiltIn, Classify } from "./stage.ts";
import { atStage, stageFailed, type Trail } from "./trail.ts";
import type { Known, Outline } from "./view.ts";

/** A part of the picture that takes work to know. */
export type Aspect = "outline" | "tags" | "pixels" | "file";

export interface Surroundings {
  readonly settings: Settings;
  readonly scope: Scope;
  readonly trail: Trail;
}

interface Entry extends BuiltIn {
  readonly record: StageRecord;
}

const DEFAULT_COMPRESS: Step = { name: "compress", options: {} };

const isTag = ({ step }: Entry) => step.name === "tag";
const encodes = ({ step }: Entry) => step.name === "compress" || step.name === "variants";
const isPending = ({ record }: Entry) => record.attempts === 0;
const union = (a: readonly string[], b: readonly string[]) => [...new Set([...a, ...b])];

/** Pixels that were decoded for a stage still go by the format that they came in. */
const kindOf = (format: string) => ({ format, type: format === rgba.format ? rgba.type : `image/${format}` });

function sizeAfter(size: Size, { step }: Entry): Size {
  const view = operationOf(step.name).reframe?.(wholeView(size), step.options);
  return view ? shownSize(view) : size;
}

/** An item's picture, as an input and the built-in stages that it has met. They run, as one job, when needed. */
export class Workpiece {
  /** Whether an image stage has been reached. Until then the input may be any value. */
  started = false;
  known: Known = { tags: [], labels: [], warnings: [] };
  readonly #around: Surroundings;
  readonly #given: unknown;
  #input: Input | undefined;
  #origin: Origin | undefined;
  #entries: Entry[] = [];
  /** Whether a file must come out, even if no entry asks for one. */
  #owesFile = false;
  /** Whether a stage gave the input, and nothing has been asked of it since. A file is then taken as it is. */
  #isFinal = false;

  constructor(given: unknown, around: Surroundings) {
    this.#given = given;
    this.#around = around;
  }

  add(stage: BuiltIn): void {
    this.#entries.push({ ...stage, record: this.#around.trail.open(stage.step.name) });
    this.started = true;
    this.#isFinal = false;
    this.#forget();
  }

  oweFile(): void {
    if (this.#isFinal || !this.known.file?.bytes.length) this.known.file = undefined;
    this.#owesFile = true;
    this.#isFinal = false;
  }

  replace(input: Input): void {
    if (this.#entries.some(({ step }) => step.branches) || this.known.variants) {
      throw new PixmillError(
        "invalid-option",
        "An image cannot replace several variants. Put the stage in each branch.",
      );
    }
    const staysInFormat = input.data !== undefined && isPixels(input.data);
    const frames = this.known.outline?.frames ?? 1;
    if (staysInFormat && frames > 1)
      this.#warn([`A stage replaced the ${frames} frames of an animation with a still picture.`]);
    if (!staysInFormat) this.#origin = undefined;
    if (this.known.file?.tags.length) this.known.tags = this.known.file.tags;
    this.#input = input;
    this.#entries = this.#entries.filter(encodes);
    this.#isFinal = this.started || !this.#owesFile;
    this.#owesFile ||= this.started;
    this.#forget();
  }

  /** Does what branches must not each do again. */
  async prepareToBranch(): Promise<void> {
    await this.load("tags", false);
    await this.#read();
  }

  branch(): Workpiece {
    const copy = new Workpiece(this.#given, this.#around);
    copy.#input = this.#input;
    copy.#origin = this.#origin;
    copy.#entries = [...this.#entries];
    copy.#owesFile = copy.started = true;
    const { tags, labels, warnings, analysis, source } = this.known;
    copy.known = { tags, labels, warnings, analysis, source };
    return copy;
  }

  has(aspect: Aspect): boolean {
    return aspect === "tags"
      ? !this.#entries.some((entry) => isTag(entry) && isPending(entry))
      : this.known[aspect] !== undefined;
  }

  /** Does the least work that gives an aspect. `last` says that the input will not be wanted again. */
  async load(aspect: Aspect, last: boolean): Promise<void> {
    if (this.has(aspect)) return;
    if (aspect === "pixels") return this.#decode();
    if (aspect === "file" || this.#entries.some(encodes) || (aspect === "tags" && last)) return this.#finish(last);
    if (aspect === "outline") return this.#measure();
    if (this.#entries.every(isTag)) this.#keepFindings(await this.#run("file", [], false));
    else await this.#decode();
  }

  async #finish(last: boolean): Promise<void> {
    const owed = this.#owesFile && (this.#input !== undefined || isImageInput(this.#given));
    if (this.#entries.length === 0 && !owed && !this.#isFinal) return;
    const data = this.#isFinal ? await this.#read() : undefined;
    if (data && !isPixels(data)) {
      const outline = await this.#describe();
      this.known.outline = outline;
      this.known.file = { ...outline, bytes: new Uint8Array(data), tags: [], variants: {} };
      return;
    }
    const extra = (owed || this.#isFinal) && this.#entries.every(isTag) ? [DEFAULT_COMPRESS] : [];
    this.known.outline = this.known.file = await this.#run("file", extra, last);
  }

  async #measure(): Promise<void> {
    const outline = await this.#describe();
    const { width, height } = this.#entries.reduce(sizeAfter, outline);
    this.known.outline = { ...outline, width, height };
  }

  async #decode(): Promise<void> {
    const result = await this.#run("pixels", [], false);
    const { bytes: data, width, height, source, origin } = result;
    this.started = true;
    this.#keepFindings(result);
    this.known.pixels = { data, width, height };
    this.known.outline = { width, height, frames: source.frames, ...kindOf(origin.format) };
    // Later stages go on from these pixels, unless that would lose frames, or the chance to keep the source's own data.
    if (source.frames > 1 || this.#entries.length === 0 || this.#entries.some(encodes)) return;
    this.#input = new Input(this.known.pixels);
    this.#entries = [];
    this.#owesFile = true;
  }

  /** A `tag` that has run need not run again when the job does. */
  #keepFindings({ tags }: JobResult): void {
    if (!this.#entries.some(isTag)) return;
    this.known.tags = tags;
    this.#entries = this.#entries.filter((entry) => !isTag(entry));
  }

  #forget(): void {
    this.known.outline = this.known.pixels = this.known.file = undefined;
  }

  #warn(warnings: readonly string[]): void {
    if (warnings.length > 0) this.known.warnings = union(this.known.warnings, warnings);
  }

  #open(): Input {
    this.#input ??= new Input(this.#given);
    return this.#input;
  }

  async #read() {
    const { settings, scope } = this.#around;
    const input = this.#open();
    return input.data ?? settings.pool.read(input, settings.limits, scope);
  }

  async #describe(): Promise<Outline> {
    const { settings, scope } = this.#around;
    const description = await settings.pool.describe(await this.#read(), settings.limits, scope);
    const { format, type, width, height, frames, size } = description;
    this.#noteSource({ format, width, height, size });
    return { ...(this.#origin ? kindOf(this.#origin.format) : { format, type }), width, height, frames };
  }

  #noteSource({ format, width, height, size }: Result["source"]): void {
    const name = this.#input?.name ?? (this.#given instanceof Blob ? (this.#given as File).name : undefined);
    this.known.source ??= name === undefined ? { format, width, height, size } : { format, width, height, size, name };
  }

  /** Runs the entries as one job, and settles the records of those that had not run before. */
  async #run(output: Job["output"], extra: readonly Step[], last: boolean): Promise<JobResult> {
    const { scope, trail } = this.#around;
    const entries = this.#entries;
    const pending = entries.filter(isPending);
    const name = pending[0]?.step.name ?? (output === "file" ? "compress" : "decode");
    const steps = [...entries.map(({ step }) => step), ...extra];
    const classifies = pending.some(({ classify }) => classify);
    let startedAt = Date.now();
    let result: JobResult;
    try {
      result = await this.#submit(name, steps, output, last && !classifies, () => (startedAt = Date.now()));
    } catch (cause) {
      scope.throwIfAborted();
      const error = atStage(name, cause);
      const record = pending.find(({ step }) => step.name === error.stage)?.record ?? trail.open(error.stage ?? name);
      throw trail.fail(record, error, { startedAt, ms: Date.now() - startedAt });
    }

    this.#origin = result.origin;
    this.#noteSource(result.source);
    this.#warn(result.warnings);
    this.known.analysis = result.analysis ?? this.known.analysis;
    for (const [i, entry] of entries.entries()) {
      if (!isPending(entry)) continue;
      const timing = { startedAt, ms: result.times[i] ?? 0 };
      // A job looks at its picture once, for the last `tag`, so an earlier one may need a job of its own.
      const sample =
        entry.classify && (result.sample ?? (await this.#submit("tag", steps.slice(0, i + 1), "file", false)).sample);
      if (entry.classify) await this.#classify(entry.classify, sample as Pixels, entry.record, timing);
      trail.settle(entry.record, timing);
    }
    if (output === "file" && result.bytes.length > 0 && !entries.some(encodes)) {
      trail.settle(trail.open("compress"), {
        startedAt,
        ms: result.times.slice(entries.length).reduce((a, b) => a + b, 0),
      });
    }
    return result;
  }

  async #submit(
    name: string,
    steps: Step[],
    output: Job["output"],
    last: boolean,
    started?: () => void,
  ): Promise<JobResult> {
    const { settings, scope, trail } = this.#around;
    const { pool, limits, partial } = settings;
    const job = { steps, output, limits, partial, origin: this.#origin };
    const setQueued = trail.queue(name);
    const onProgress = trail.progress && ((fraction: number) => trail.progress?.(name, fraction));
    const onStart = () => {
      started?.();
      setQueued(false);
      onProgress?.(0);
    };
    setQueued(true);
    try {
      return await pool.run({ input: this.#open(), job, scope, last, onStart, onProgress });
    } finally {
      setQueued(false);
    }
  }

  async #classify(classify: Classify, sample: Pixels, record: StageRecord, timing: { ms: number }): Promise<void> {
    const { scope, trail } = this.#around;
    const start = performance.now();
    try {
      const labels = listOf(text)(
        await scope.race(classify(sample, { signal: scope.signal })),
        "What classify returns",
      );
      this.known.labels = union(this.known.labels, labels);
      timing.ms += performance.now() - start;
    } catch (cause) {
      scope.throwIfAborted();
      throw trail.fail(record, stageFailed("tag", cause), timing);
    }
  }
}
