import { createPool } from "pixmill";
import { avif } from "pixmill/codecs/avif";
import { heic } from "pixmill/codecs/heic";
import { jxl } from "pixmill/codecs/jxl";

/** Each fetches its library, of a megabyte or more, only when a file needs it. */
export const codecs = [avif, heic, jxl];

/** Past this the timeline's lanes would be too thin to read. */
const MOST_WORKERS = 8;

export const batchWorkers = Math.min(navigator.hardwareConcurrency, MOST_WORKERS);
export const batchPool = createPool({ workers: batchWorkers, codecs });

// What the visitor is looking at has workers of its own, so that it never waits behind the batch.
export const previewPool = createPool({ workers: 1, codecs });
export const thumbnailPool = createPool({ workers: 1, codecs });
