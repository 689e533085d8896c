import { createPool } from "pixmill";

/** Past this the timeline's lanes would be too thin to read. */
const MOST_WORKERS = 8;

export const batchWorkers = Math.min(navigator.hardwareConcurrency, MOST_WORKERS);
export const batchPool = createPool({ workers: batchWorkers });

// What the visitor is looking at has workers of its own, so that it never waits behind the batch.
export const previewPool = createPool({ workers: 1 });
export const thumbnailPool = createPool({ workers: 1 });
