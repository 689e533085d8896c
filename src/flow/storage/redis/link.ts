import { Redis, type RedisOptions } from "ioredis";
import { PixmillError } from "../../../errors/pixmill-error.ts";
import { refuse } from "../../refusal.ts";

/** The version of the keys and jobs: see docs/scaling.md. A run's own records have theirs. */
const LAYOUT = "1";
const RECONNECT_DELAY = 500;
/** A command waits for this many reconnections at most, which is 10 s. */
const RECONNECTIONS = 20;
/** A server that has vanished closes no socket. This is well past the 10 s for which BullMQ blocks. */
const SILENCE = 30_000;

/** A Lua script, which gets its keys and then its arguments. */
export function script<Result>(name: string, numberOfKeys: number, lua: string) {
  return (redis: Redis, ...values: (string | number)[]): Promise<Result> => {
    if (!(name in redis)) redis.defineCommand(name, { numberOfKeys, lua });
    return Object(redis)[name](...values);
  };
}

export const infoValue = (info: string, name: string) => new RegExp(`^${name}:(.*)`, "m").exec(info)?.[1];

/** A storage's way to its Redis, and the names of its keys. */
export class Link {
  readonly prefix: string;
  readonly #url: string;
  readonly #address: string;
  #redis: Redis | undefined;
  #checked: Promise<void> | undefined;
  #lastError: Error | undefined;

  constructor(url: string, prefix: string) {
    this.#url = url;
    // Messages leave the password out.
    this.#address = new URL(url).host;
    this.prefix = prefix;
  }

  key(name: string): string {
    return `${this.prefix}:${name}`;
  }

  /** A connection of the caller's own, whose commands wait as long as Redis is away. */
  dial(options?: Pick<RedisOptions, "maxRetriesPerRequest">): Redis {
    const patient = { retryStrategy: () => RECONNECT_DELAY, maxRetriesPerRequest: null, socketTimeout: SILENCE };
    return new Redis(this.#url, { ...patient, ...options }).on("error", (error) => {
      this.#lastError = error;
    });
  }

  /** Runs commands on the shared connection. They wait through a restart, and fail in a longer outage. */
  async use<T>(work: (redis: Redis) => Promise<T>): Promise<T> {
    this.#redis ??= this.dial({ maxRetriesPerRequest: RECONNECTIONS });
    const redis = this.#redis;
    this.#checked ??= this.#check(redis).catch((error) => {
      this.#checked = undefined;
      throw error;
    });
    try {
      await this.#checked;
      return await work(redis);
    } catch (error) {
      throw this.#explain(error);
    }
  }

  #explain(cause: unknown): unknown {
    const { name, message } = Object(cause);
    if (/^(NOAUTH|WRONGPASS)/.test(message)) {
      return new PixmillError("invalid-option", `Redis at ${this.#address} refused the URL's user and password.`);
    }
    if (name !== "MaxRetriesPerRequestError") return cause;
    const why = Object(this.#lastError).code ?? this.#lastError?.message ?? "it closes each connection";
    return new PixmillError("timeout", `Redis at ${this.#address} cannot be reached: ${why}.`, { cause });
  }

  async #check(redis: Redis): Promise<void> {
    const info = await redis.info();
    const policy = infoValue(info, "maxmemory_policy");
    if (policy?.startsWith("allkeys") && infoValue(info, "maxmemory") !== "0") {
      refuse(`Redis at ${this.#address} would drop runs when it is full. Change its ${policy} policy to noeviction.`);
    }
    if (infoValue(info, "cluster_enabled") === "1") {
      refuse(`Redis at ${this.#address} is a cluster. Give the URL of a single server.`);
    }
    // Read first, since a full Redis refuses writes and can still be pruned.
    const layout = await redis.get(this.key("layout"));
    if (layout === null) {
      const isFirst = await redis.set(this.key("layout"), LAYOUT, "NX");
      if (isFirst && infoValue(info, "aof_enabled") === "0") {
        console.warn(`Redis at ${this.#address} will lose recent runs if it crashes. Set its appendonly to yes.`);
      }
    } else if (layout !== LAYOUT) {
      const layouts = `layout ${layout}, and this version reads layout ${LAYOUT}`;
      throw new PixmillError("unsupported", `The keys under "${this.prefix}" are in ${layouts}. Upgrade pixmill.`);
    }
  }

  /** Gives a function that stops it. What is published while Redis is away is missed. */
  listen(listeners: Record<string, (message: string) => void>): () => void {
    const byChannel = new Map(Object.entries(listeners).map(([name, listener]) => [this.key(name), listener]));
    const redis = this.dial();
    redis.on("message", (channel, message) => byChannel.get(channel)?.(message));
    // Sweeps find what messages would have told, only later.
    redis.subscribe(...byChannel.keys()).catch(() => {});
    return () => redis.disconnect();
  }

  async close(): Promise<void> {
    const redis = this.#redis;
    this.#redis = this.#checked = undefined;
    if (redis?.status === "ready") await redis.quit().catch(() => {});
    redis?.disconnect();
  }
}
