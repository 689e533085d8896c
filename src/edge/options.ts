import { PixmillError } from "../errors/pixmill-error.ts";
import { boolean, bound, callback, integer, listOf, oneOf, options, text } from "../errors/rules.ts";
import type { Limits } from "../image/limits.ts";
import type { CompressOptions } from "../ops/compress/options.ts";
import { type PipelineSource, readEntries, type StageJSON } from "../pipeline/json.ts";
import { Pipeline, pipeline } from "../pipeline/pipeline.ts";
import { limitsOf, RUN_RULES } from "../pipeline/settings.ts";
import type { ImageInput } from "../pool/input.ts";
import { defaultPool, EDGE_MEMORY, type Pool, WorkerPool } from "../pool/pool.ts";
import { isEdge } from "../runtime/environment.ts";
import { LONGEST_TIMER } from "../scheduler/retry.ts";
import { checkBase } from "./origin.ts";
import { encodePrefix } from "./path.ts";
import { PARAMETERS, type Parameter, type QueryRules } from "./query.ts";
import { checkSecret } from "./signature.ts";

export interface SourceContext<Env = unknown> {
  readonly request: Request;
  /** The handler's second argument, such as Cloudflare's bindings. */
  readonly env: Env;
  /** Aborted when the client has gone, or the time is up. */
  readonly signal: AbortSignal;
}

/** What a bucket of Cloudflare's R2 gives. */
export interface BucketObject {
  readonly body: unknown;
  readonly size: number;
  readonly httpEtag: string;
}

type Found = ImageInput | BucketObject | undefined | null;

/** Gives the image at a decoded path, such as "/cats/tom.jpg", or nothing if there is none. */
export type SourceFunction<Env = unknown> = (path: string, context: SourceContext<Env>) => Found | Promise<Found>;

export interface HandlerOptions<Env = unknown> {
  /** Where images come from: a function, or the URL that they lie below. With none, only uploads are served. */
  source?: SourceFunction<Env> | string | URL;
  /** The path that the handler is mounted at. */
  prefix?: string;
  /** Whether images may be POSTed. The default is true. */
  uploads?: boolean;
  /** Serves only URLs from `signUrl`. Several secrets let you change one without breaking links. */
  secret?: string | string[];
  /** The longest side of a result. The default is 4096. */
  maxSide?: number;
  /** The query parameters that clients may use, by their long names. The default is all. */
  parameters?: Parameter[];
  /** What `format=auto` offers, best first. The default is WebP. */
  formats?: string[];
  /** Built-in stages for every image, after the query's. Its `compress` gives the defaults for the query's. */
  pipeline?: Pipeline<never> | Pipeline | PipelineSource;
  /** Seconds for which caches may keep an image. The default is a day. */
  maxAge?: number;
  /** How many requests may wait for memory. The default is 64. */
  queue?: number;
  /** Milliseconds that a request may take in all. The default is 30,000. */
  timeout?: number;
  /** The default pool has 80 MB of memory. */
  pool?: Pool;
  /** As for `run`, but `inputBytes` defaults to 32 MB. */
  limits?: Partial<Limits>;
  /** Hears the cause of each 500, 502 and 504. The default is `console.error`. */
  onError?: (error: unknown, request: Request) => void;
}

/** The stages that the handler's owner adds. */
interface Additions {
  readonly stages: StageJSON[];
  readonly compress?: CompressOptions;
}

const INPUT_BYTES = 32 * 2 ** 20;
/** WebP's, which is the least among the formats. */
const LONGEST_SIDE = 16383;
const DAY = 86_400;

function checkAdditions(value: unknown, name: string): Additions {
  const entries = readEntries((value instanceof Pipeline ? value : pipeline(value as PipelineSource)).toJSON());
  if (entries.some((entry) => entry.name === "variants")) {
    throw new PixmillError("invalid-option", `${name} cannot have variants, since a response is one image.`);
  }
  return {
    stages: entries.filter((entry) => entry.name !== "compress").map((entry) => ({ [entry.name]: entry.argument })),
    compress: entries.findLast((entry) => entry.name === "compress")?.argument as CompressOptions | undefined,
  };
}

type Checked = Omit<HandlerOptions, "source" | "secret" | "pipeline"> & {
  source?: SourceFunction | URL;
  secret?: string[];
  pipeline?: Additions;
};

const checkOptions = options<Checked>({
  source: (value, name) => (typeof value === "function" ? (value as SourceFunction) : checkBase(value, name)),
  prefix: (value, name) => encodePrefix(text(value, name)),
  uploads: boolean,
  secret: (value, name) => [value].flat().map((secret) => checkSecret(secret, name)),
  maxSide: integer(1, LONGEST_SIDE),
  parameters: listOf(oneOf(PARAMETERS)),
  formats: listOf(text),
  pipeline: checkAdditions,
  maxAge: integer(0),
  queue: bound(0),
  timeout: integer(1, LONGEST_TIMER),
  pool: RUN_RULES.pool,
  limits: RUN_RULES.limits,
  onError: callback,
});

let smallPool: WorkerPool | undefined;

/** A server gets an edge isolate's budget too, so that a handler fits a small container unasked. */
function sharedPool(): WorkerPool {
  smallPool ??= isEdge ? defaultPool() : new WorkerPool({ memory: EDGE_MEMORY });
  return smallPool;
}

export function settle<Env>(given?: HandlerOptions<Env>) {
  const checked = checkOptions(given, "createHandler");
  // An environment variable that is not set must not leave the handler open.
  if (given && "secret" in given && !checked.secret?.length) checkSecret(undefined, "createHandler.secret");
  const { maxSide = 4096, parameters = PARAMETERS, formats = ["webp"] } = checked;
  const rules: QueryRules = { maxSide, parameters, formats: [...new Set(["jpeg", "png", "webp", ...formats])] };
  return {
    prefix: "/",
    uploads: true,
    pipeline: { stages: [] } as Additions,
    maxAge: DAY,
    queue: 64,
    timeout: 30_000,
    onError: (error: unknown, _: Request): void => console.error(error),
    ...checked,
    formats,
    rules,
    pool: (checked.pool as WorkerPool | undefined) ?? sharedPool(),
    limits: limitsOf({ limits: { inputBytes: INPUT_BYTES, ...checked.limits } }),
  };
}

export type Settings = ReturnType<typeof settle>;
