import { PixmillError, type StageRecord } from "../errors/pixmill-error.ts";
import { Input } from "../pool/input.ts";
import type { Scope } from "../scheduler/scope.ts";
import { type Absences, type Item, type Result, withAbsences } from "./result.ts";
import { checkMeta, type Settings } from "./settings.ts";
import {
  type Fork,
  holds,
  isImageStage,
  makesFile,
  type Route,
  readsImage,
  type Stage,
  type StageOutput,
  type Test,
} from "./stage.ts";
import { atStage, stageFailed, Trail } from "./trail.ts";
import type { UserStage, Visit } from "./user-stage.ts";
import { resultOf, type Shared, type Showing, viewOf } from "./view.ts";
import { type Aspect, type Surroundings, Workpiece } from "./workpiece.ts";

/** What may still happen to an item after the stage that it is at. */
interface Ahead {
  readonly imageStage: boolean;
  /** Whether the input may be wanted again. */
  readonly reading: boolean;
}

/** What the branches of one item share. */
interface Passenger extends Surroundings {
  readonly input: unknown;
  readonly index: number;
  readonly undos: { readonly record: StageRecord; run(): unknown }[];
}

const NOTHING: Ahead = { imageStage: false, reading: false };
/** Another branch will read the same input. */
const SIBLINGS: Ahead = { imageStage: false, reading: true };

const NOT_READY = new Error("pixmill will call this test again when the picture is ready.");

/** The properties of an item that each aspect gives. */
const PROPERTIES: Record<Aspect, string[]> = {
  outline: ["width", "height", "frames", "format", "type", "source"],
  tags: ["tags", "analysis"],
  pixels: ["pixels"],
  file: ["bytes", "size", "quality", "variants", "warnings"],
};
const ASPECTS = new Map<unknown, Aspect>(
  Object.entries(PROPERTIES).flatMap(([aspect, keys]) => keys.map((key) => [key, aspect as Aspect])),
);

function lookAhead(rest: readonly Stage[], outer: Ahead): Ahead {
  return {
    imageStage: outer.imageStage || rest.some((stage) => holds(stage, isImageStage)),
    reading: outer.reading || rest.some((stage) => holds(stage, readsImage)),
  };
}

/** Takes one item through a pipeline. On a failure or an abort it undoes what was done, last first. */
export async function runItem(
  stages: readonly Stage[],
  input: unknown,
  index: number,
  settings: Settings,
  scope: Scope,
): Promise<Result> {
  const { onProgress, tally, meta } = settings;
  const progress = (stage: string, fraction: number) => {
    try {
      if (!scope.aborted) onProgress?.({ index, stage, fraction });
    } catch (error) {
      scope.abort(stageFailed("onProgress", error));
    }
  };
  const trail = new Trail(tally, onProgress && progress);
  const passenger: Passenger = { input, index, settings, scope, trail, undos: [] };
  const value = stages.some((stage) => holds(stage, readsImage)) ? undefined : input;
  try {
    return await new Journey(passenger, new Workpiece(input, passenger), meta, value).complete(stages, NOTHING);
  } catch (error) {
    const failure = scope.aborted ? scope.reason : error;
    // The trail holds this very error, so it is hidden from JSON.stringify, which refuses a circle.
    if (!scope.aborted && error instanceof PixmillError)
      Object.defineProperty(error, "stages", { value: trail.records, configurable: true });
    for (const { record, run } of passenger.undos.reverse()) {
      try {
        await run();
        record.undo = "done";
      } catch (cause) {
        Object.assign(record, { undo: "failed", error: stageFailed(`undo of ${record.name}`, cause) });
      }
    }
    throw failure;
  }
}

/** One item's way along a list of stages. */
class Journey {
  readonly #passenger: Passenger;
  #workpiece: Workpiece;
  #meta: Record<string, unknown>;
  #value: unknown;

  constructor(passenger: Passenger, workpiece: Workpiece, meta: Record<string, unknown> | undefined, value: unknown) {
    this.#passenger = passenger;
    this.#workpiece = workpiece;
    this.#meta = { ...meta };
    this.#value = value;
  }

  async complete(stages: readonly Stage[], ahead: Ahead): Promise<Result> {
    await this.#walk(stages, ahead);
    await this.#workpiece.load("file", !ahead.reading);
    this.#passenger.scope.throwIfAborted();
    return resultOf(this.#workpiece.known, this.#shared());
  }

  async #walk(stages: readonly Stage[], outer: Ahead): Promise<void> {
    for (const [i, stage] of stages.entries()) {
      this.#passenger.scope.throwIfAborted();
      if (stage.kind === "built-in") this.#workpiece.add(stage);
      else if (stage.kind === "variants") await this.#fork(stage);
      else if (stage.kind === "when") await this.#route(stage, lookAhead(stages.slice(i + 1), outer));
      else await this.#visit(stage, lookAhead(stages.slice(i + 1), outer));
    }
  }

  #shared(): Shared {
    return { meta: this.#meta, value: this.#value, stages: [...this.#passenger.trail.records] };
  }

  #item(showing: Showing): { item: Item; absences: Absences } {
    const { present, absences } = viewOf(this.#workpiece.known, showing, this.#shared());
    present.input = this.#passenger.input;
    present.index = this.#passenger.index;
    return { item: withAbsences(present, absences), absences };
  }

  /**
   * A test costs only what it reads. When it reaches for a part of the picture that is not ready, it is stopped,
   * that part is made, and it is asked again. So a test of `meta` or of the size leaves the stages around it one job.
   */
  async #ask(test: Test, name: string, last: boolean): Promise<boolean> {
    const { scope, trail } = this.#passenger;
    const workpiece = this.#workpiece;
    const tried = new Set<Aspect>(last ? ["pixels"] : []);
    while (true) {
      let wanted: Aspect | undefined;
      const get = (item: Item, key: string | symbol) => {
        const aspect = ASPECTS.get(key);
        if (!aspect || tried.has(aspect) || workpiece.has(aspect)) return Reflect.get(item, key);
        wanted ??= aspect;
        throw NOT_READY;
      };
      try {
        const answer = await scope.race(test(new Proxy(this.#item("either").item, { get })));
        if (!wanted) return Boolean(answer);
      } catch (cause) {
        scope.throwIfAborted();
        if (!wanted) throw trail.fail(trail.open(name), stageFailed(name, cause));
      }
      tried.add(wanted);
      await workpiece.load(wanted, last).catch((error) => {
        const isRecorded = scope.aborted || error.stage !== undefined;
        throw isRecorded ? error : trail.fail(trail.open(name), atStage(name, error));
      });
    }
  }

  async #route(route: Route, ahead: Ahead): Promise<void> {
    const { trail } = this.#passenger;
    const { matched, otherwise } = route.branches;
    const matches = await this.#ask(route.test, "when", !lookAhead([route], ahead).reading);
    const record = trail.open("when");
    if (matches || otherwise.length > 0) trail.settle(record, {});
    // Whichever way a picture goes, it comes out a file: upright, in sRGB and without its location.
    if (holds(route, makesFile)) this.#workpiece.oweFile();
    await this.#walk(matches ? matched : otherwise, ahead);
  }

  async #fork({ branches }: Fork): Promise<void> {
    const { scope, trail } = this.#passenger;
    await this.#workpiece.prepareToBranch();
    const record = trail.open("variants");
    const start = performance.now();
    const journeys: Journey[] = [];
    const results: [string, Result][] = [];
    for (const [name, stages] of Object.entries(branches)) {
      const journey = new Journey(this.#passenger, this.#workpiece.branch(), this.#meta, this.#value);
      journeys.push(journey);
      try {
        results.push([name, await journey.complete(stages, SIBLINGS)]);
      } catch (error) {
        if (scope.aborted || !(error instanceof PixmillError)) throw error;
        error.message = `In the variant ${JSON.stringify(name)}: ${error.message}`;
        throw trail.fail(record, error, { ms: performance.now() - start });
      }
    }
    trail.settle(record, { ms: performance.now() - start });
    this.#value = journeys[0].#value;
    this.#meta = Object.fromEntries(results.flatMap(([, { meta }]) => Object.entries(meta)));
    this.#workpiece = journeys[0].#workpiece;
    this.#workpiece.known.variants = Object.fromEntries(results);
    this.#workpiece.known.warnings = [...new Set(results.flatMap(([, { warnings }]) => warnings))];
  }

  async #visit(stage: UserStage, ahead: Ahead): Promise<void> {
    const { scope, trail, settings, undos } = this.#passenger;
    const { name, options } = stage;
    const workpiece = this.#workpiece;
    const seesPixels = options.pixels || (ahead.imageStage && workpiece.started);
    const last = !ahead.reading && !seesPixels;
    if (options.when && !(await this.#ask(options.when, name, last))) return void trail.open(name);
    if (seesPixels) await workpiece.load("pixels", last);
    else if (!ahead.imageStage) await workpiece.load("file", last);

    const { item, absences } = this.#item(seesPixels ? "pixels" : "file");
    const { pool, add } = settings;
    const visit: Visit = {
      item,
      absences,
      started: workpiece.started,
      pool,
      add,
      attempt: 0,
      onQueue: trail.queue(name),
    };
    const record = trail.open(name);
    const start = performance.now();
    const timing = () => ({ attempts: visit.attempt, ms: performance.now() - start });
    const undo = ({ meta, value = this.#value }: StageOutput) => {
      const left = withAbsences<Item>({ ...item, meta: { ...this.#meta, ...meta }, value }, absences);
      return () => options.undo?.(left);
    };
    trail.progress?.(name, 0);
    try {
      this.#accept(answerOf(await stage.run(visit, scope)));
    } catch (cause) {
      if (scope.aborted) {
        // A function that ignores its signal is not waited for. If it finishes all the same, it is undone then.
        const undoLate = (output: unknown) => output instanceof Error || undo(answerOf(output))();
        if (options.undo)
          visit
            .inFlight?.()
            .then(undoLate)
            .catch(() => {});
        throw scope.reason;
      }
      const error = trail.fail(record, stage.explain(cause, visit.attempt), timing());
      if (options.onError === "skip") return;
      throw error;
    }
    if (options.undo) undos.push({ record, run: undo({}) });
    trail.settle(record, timing());
  }

  #accept(answer: StageOutput): void {
    const { image, meta, value } = answer;
    const added = meta === undefined ? undefined : checkMeta(meta, "The meta that it returns");
    if (image !== undefined) this.#workpiece.replace(new Input(image, "The image that it returns"));
    if (added) this.#meta = { ...this.#meta, ...added };
    if ("value" in answer) this.#value = value;
  }
}

/** Only own properties count: a stage that is one call often returns what that call did, such as a Response. */
const answerOf = (output: unknown): StageOutput =>
  typeof output === "object" && !ArrayBuffer.isView(output) ? { ...output } : {};
