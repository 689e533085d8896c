import { integer, options, rule } from "../../../errors/rules.ts";
import { LONGEST_TIMER } from "../../../scheduler/retry.ts";
import { refuse } from "../../refusal.ts";
import type { Storage } from "../storage.ts";
import { QueueCarrier } from "./carrier.ts";
import { takeLease } from "./lease.ts";
import { Link } from "./link.ts";
import { redisRuns } from "./runs.ts";

export interface RedisStorageOptions {
  /** Starts every key, so that several storages can share a Redis. The default is "pixmill". */
  prefix?: string;
  /** Milliseconds for which a worker may give no sign of life before its calls go to another. The default is 30,000. */
  stalledAfter?: number;
}

const storageOptions = options<RedisStorageOptions>({
  prefix: rule("letters, digits, dots, dashes and underscores", (it) => typeof it === "string" && /^[\w.-]+$/.test(it)),
  stalledAfter: integer(1000, LONGEST_TIMER),
});

/** Runs in Redis, with their calls and timers in BullMQ's queues. It keeps no blobs, so give the engine some. */
export function redisStorage(url: string | URL, given?: RedisStorageOptions): Storage {
  const { prefix = "pixmill", stalledAfter = 30_000 } = storageOptions(given, "redisStorage");
  const address = String(url).trim();
  // The URL may hold a password, so it is not quoted.
  if (!/^rediss?:\/\/[^/?#]+(\/\d*)?(\?.*)?$/.test(address) || !URL.canParse(address)) {
    refuse(
      "Redis's URL must be like redis://host:6379 or rediss://user:password@host/0, with the password URL-encoded.",
    );
  }
  const link = new Link(address, prefix);
  const storage: Storage = {
    ...redisRuns(link),
    lease: (id) => takeLease(link, id, stalledAfter),
    watch: (listener) => link.listen({ settled: (summary) => listener(JSON.parse(summary)) }),
    carrier: (host) => new QueueCarrier(storage, link, stalledAfter, host),
    close: () => link.close(),
  };
  return storage;
}
