// The participants of all workers. Any worker may take a run's next step, so each must know what the others can do.
import { type Participants, type Registration, Roster } from "../../engine/participants.ts";
import { frozen, type JsonObject } from "../../json.ts";
import type { Link } from "./link.ts";

export interface Listing {
  name: string | RegExp;
  kind: "call" | "task";
  params: JsonObject;
}

/** BullMQ keeps the colon for itself. */
export function queueOf(name: string | RegExp): string {
  return `${typeof name === "string" ? "name" : "pattern"}-${encodeURIComponent(String(name).toWellFormed())}`;
}

function encode({ name, consumer, params }: Registration, rank: number): string {
  const named = typeof name === "string" ? { name } : { pattern: name.source, flags: name.flags, rank };
  return JSON.stringify({ ...named, kind: consumer ? "call" : "task", params });
}

function decode(text: string): Listing & { rank: number } {
  const { name, pattern, flags, rank = 0, kind, params } = JSON.parse(text);
  return { name: name ?? new RegExp(pattern, flags), kind, params: frozen(params), rank };
}

export class Registry {
  readonly #link: Link;
  readonly #participants: Participants;
  readonly #announced = new WeakSet<Registration>();
  #roster = new Roster<Listing>();

  constructor(link: Link, participants: Participants) {
    this.#link = link;
    this.#participants = participants;
  }

  find(name: string): Listing | undefined {
    return this.#roster.find(name);
  }

  /** Reads the registry, and adds this engine's participants that are new, or that Redis has lost. */
  refresh(): Promise<void> {
    const key = this.#link.key("participants");
    return this.#link.use(async (redis) => {
      const stored = await redis.hgetall(key);
      const all = this.#participants.all();
      const patterns = all.filter(({ name }) => name instanceof RegExp);
      const own = all.map((each) => ({ each, queue: queueOf(each.name), text: encode(each, patterns.indexOf(each)) }));
      const news = own.filter(
        ({ each, queue, text }) => !stored[queue] || (stored[queue] !== text && !this.#announced.has(each)),
      );
      if (news.length > 0) {
        await redis.hset(key, ...news.flatMap(({ queue, text }) => [queue, text]));
        await redis.publish(key, "");
      }
      for (const { each, queue, text } of own) {
        this.#announced.add(each);
        stored[queue] = text;
      }
      // Every engine puts the patterns in one order, that in which they were registered.
      const listings = Object.keys(stored)
        .sort()
        .map((queue) => decode(stored[queue]));
      this.#roster = new Roster();
      for (const listing of listings.sort((a, b) => a.rank - b.rank)) this.#roster.add(listing);
    });
  }
}
