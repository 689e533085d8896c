import { setTimeout } from "node:timers/promises";
import { messageOf, PixmillError } from "../errors/pixmill-error.ts";
import { integer } from "../errors/rules.ts";
import { type BlobStore, createEngine, type Engine, type Storage } from "../flow/index.ts";
import { duration } from "../flow/language/quantities.ts";
import { refuse } from "../flow/refusal.ts";
import type { Release } from "../flow/storage/storage.ts";
import { createPool } from "../index.ts";
import { importParticipants } from "./participants.ts";
import { complain, remark } from "./terminal.ts";

export interface WorkerFlags {
  participants: string;
  blobs?: string;
  workers?: string;
  prefix: string;
  keep?: string;
  drain: string;
  stalledAfter: string;
}

const PRUNE_INTERVAL = { least: 1000, most: 3_600_000 };
/** No run can have this id. */
const PRUNING_LEASE = "..";

async function openBlobs(place: string | undefined): Promise<BlobStore> {
  if (place === undefined) refuse("Say where pictures are kept: --blobs s3://bucket/folder, or a shared folder.");
  if (place.startsWith("s3://")) return (await import("../flow/storage/s3/index.ts")).s3Blobs(place);
  if (/^\w\w+:\/\//.test(place)) refuse("--blobs takes s3://bucket/folder or a folder, and no other kind of URL.");
  return (await import("../flow/storage/directory/blobs.ts")).directoryBlobs(place);
}

async function openStorage(url: string | undefined, { prefix, stalledAfter }: WorkerFlags): Promise<Storage> {
  if (!url) refuse("Give Redis's URL, such as redis://host:6379, or set REDIS_URL.");
  const { redisStorage } = await import("../flow/storage/redis/index.ts").catch((cause) => {
    if (cause.code !== "ERR_MODULE_NOT_FOUND") throw cause;
    throw new PixmillError("unsupported", "A worker needs two more packages: npm install bullmq ioredis", { cause });
  });
  return redisStorage(url, { prefix, stalledAfter: duration(stalledAfter) });
}

/** Of all the workers, the one that gets the lease prunes, for as long as it lives. */
function pruneRegularly(engine: Engine, storage: Storage, olderThan: string): Release {
  const interval = Math.min(Math.max(duration(olderThan), PRUNE_INTERVAL.least), PRUNE_INTERVAL.most);
  let release: Release | undefined;
  async function pruneOnce(): Promise<void> {
    release ??= await storage.lease(PRUNING_LEASE);
    const pruned = release && (await engine.prune({ olderThan }));
    if (pruned?.runs) remark(`Removed ${pruned.runs} finished runs and ${pruned.blobs} blobs.`);
  }
  (async () => {
    for (;;)
      await pruneOnce()
        .catch(report)
        .then(() => setTimeout(interval));
  })();
  return async () => release?.();
}

const report = (error: unknown) => complain(messageOf(error));

const nextSignal = () =>
  new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, resolve);
  });

export async function work(url: string | undefined, flags: WorkerFlags): Promise<void> {
  const patience = duration(flags.drain);
  if (flags.keep !== undefined) duration(flags.keep);
  const storage = await openStorage(url ?? process.env.REDIS_URL, flags);
  const { options, registerOn } = await importParticipants(flags.participants);
  const { workers } = flags;
  if (workers !== undefined && options.pool) refuse(`${flags.participants} has its own pool, so leave --workers out.`);
  const engine = createEngine({
    onFault: report,
    ...options,
    ...(workers !== undefined && { pool: createPool({ workers: integer(1)(Number(workers), "--workers") }) }),
    blobs: (flags.blobs === undefined && options.blobs) || (await openBlobs(flags.blobs)),
    storage,
  });
  try {
    // A Redis that cannot be used ends the command now. Later on, it is waited for.
    await engine.list({ limit: 1 });
    await registerOn(engine);
    const stopped = nextSignal();
    const stopPruning = flags.keep === undefined ? undefined : pruneRegularly(engine, storage, flags.keep);
    remark("Waiting for work.");
    await stopped;
    remark("Finishing the calls in hand. Signal again to hand them back.");
    stopPruning?.().catch(report);
    await Promise.race([engine.drain(), nextSignal(), setTimeout(patience)]);
  } finally {
    await engine.close();
  }
  // A participant that ignores its signal must not keep the process alive.
  process.exit();
}
