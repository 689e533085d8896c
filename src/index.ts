export type {
  Plugin,
  PluginContext,
  PluginDecoder,
  PluginEncoder,
  PluginEncoding,
  PluginHeader,
} from "./codecs/plugin.ts";
export { type ErrorCode, PixmillError, type StageRecord } from "./errors/pixmill-error.ts";
export type { Limits } from "./image/limits.ts";
export type { Pixels, Region } from "./image/shape.ts";
export type { Color } from "./ops/background.ts";
export type { CompressOptions } from "./ops/compress/options.ts";
export type { ConvolveOptions } from "./ops/filters/convolve.ts";
export type { OverlayOptions } from "./ops/filters/overlay.ts";
export type { OverlayImage } from "./ops/filters/overlay-image.ts";
export type { SharpenOptions } from "./ops/filters/sharpen.ts";
export type { Position } from "./ops/geometry/position.ts";
export type { ResizeOptions } from "./ops/geometry/resize.ts";
export type { Analysis } from "./ops/tag/analysis.ts";
export { hashDistance } from "./ops/tag/distance.ts";
export type { Batch, BatchStats, MapOptions, Outcome, StageStats } from "./pipeline/batch.ts";
export type { StageContext } from "./pipeline/context.ts";
export { type InspectOptions, inspect, toFile } from "./pipeline/files.ts";
export type { PipelineJSON, PipelineSource, StageJSON } from "./pipeline/json.ts";
export { type Pipeline, pipeline, type TagOptions } from "./pipeline/pipeline.ts";
export type { Item, Result } from "./pipeline/result.ts";
export type { RunOptions } from "./pipeline/settings.ts";
export { srcset } from "./pipeline/srcset.ts";
export type { BatchFunction, RetryOptions, StageFunction, StageOptions, StageOutput } from "./pipeline/stage.ts";
export type { Progress } from "./pipeline/trail.ts";
export type { ImageInput } from "./pool/input.ts";
export { createPool, type Pool, type PoolOptions, type PoolStats } from "./pool/pool.ts";
export { mapConcurrent, prefetch, type WindowOptions } from "./scheduler/map-concurrent.ts";
export { createQueue, type Queue, type QueueOptions } from "./scheduler/queue.ts";
export type { Description } from "./worker/describe.ts";
