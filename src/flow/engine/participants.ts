import { integer, invalid, options } from "../../errors/rules.ts";
import type { Pool } from "../../pool/pool.ts";
import { Limiter } from "../../scheduler/gate.ts";
import { follow, Scope } from "../../scheduler/scope.ts";
import type { CancelReason } from "../interpreter/records.ts";
import { frozen, type JsonObject, toJsonObject } from "../json.ts";
import { KINDS } from "../nodes/kinds.ts";
import { quote, refuse } from "../refusal.ts";
import type { Blobs } from "./blobs.ts";
import { type ImagePipeline, pipelineParticipant } from "./pipeline-participant.ts";

// biome-ignore lint/suspicious/noExplicitAny: only a definition's author knows what its fields hold
export type Fields = Record<string, any>;

export interface WorkItem {
  /** What is inside them is frozen. To change a field, return it. */
  fields: Fields;
  params: Fields;
  /** Its reason is "cancel", "kill" or "timeout"; or "close", when the call will be delivered again. */
  signal: AbortSignal;
  /** The same each time that this call is delivered, and no other call has it. */
  key: string;
  run: string;
  participant: string;
}

export interface Consumer {
  /** A plain object that it returns is merged into the fields. */
  consume(item: WorkItem): unknown;
  /** The flow waits for this, unless the reason is "kill". */
  cancel?(reason: CancelReason, item: WorkItem): unknown;
}

/** The participant that parks its work item until a person replies. */
export const tasks: unique symbol = Symbol.for("pixmill.flow.tasks");

export type Participant = Consumer["consume"] | Consumer | ImagePipeline | typeof tasks;

export interface RegisterOptions {
  /** Defaults for the attributes of the nodes that call it. */
  params?: Fields;
  /** The most calls of it that this engine makes at once. */
  concurrency?: number;
}

export interface Registration {
  name: string | RegExp;
  /** `tasks` has none. */
  consumer?: Consumer;
  params: JsonObject;
  concurrency?: number;
  usesPool: boolean;
}

const registerOptions = options<RegisterOptions>({ params: toJsonObject, concurrency: integer(1) });

const isPipeline = (participant: Participant): participant is ImagePipeline =>
  typeof Object(participant).consume !== "function" && typeof Object(participant).run === "function";

function limited(consumer: Consumer, concurrency: number): Consumer {
  const limiter = new Limiter(concurrency);
  return {
    consume(item) {
      const scope = new Scope();
      const unfollow = follow(item.signal, (reason) => scope.abort(reason));
      // A call that is stopped gives up its place, even if it never ends.
      return limiter.run(() => scope.race(consumer.consume(item)), scope).finally(unfollow);
    },
    cancel: (reason, item) => consumer.cancel?.(reason, item),
  };
}

/** Things by name or pattern. A name comes before a pattern, and an earlier pattern before a later one. */
export class Roster<T extends { name: string | RegExp }> {
  readonly #byName = new Map<string, T>();
  readonly #byPattern = new Map<string, T>();

  add(entry: T): void {
    (typeof entry.name === "string" ? this.#byName : this.#byPattern).set(String(entry.name), entry);
  }

  find(name: string): T | undefined {
    return this.#byName.get(name) ?? [...this.#byPattern.values()].find((entry) => name.search(entry.name) >= 0);
  }

  all(): T[] {
    return [...this.#byName.values(), ...this.#byPattern.values()];
  }
}

export class Participants extends Roster<Registration> {
  readonly #blobs: Blobs;
  readonly #pool: Pool | undefined;

  constructor(blobs: Blobs, pool?: Pool) {
    super();
    this.#blobs = blobs;
    this.#pool = pool;
  }

  #toConsumer(participant: Participant): Consumer | undefined {
    if (participant === tasks) return undefined;
    if (typeof participant === "function") return { consume: participant };
    if (isPipeline(participant)) return pipelineParticipant(participant, this.#blobs, this.#pool);
    if (typeof Object(participant).consume === "function") return participant;
    invalid("A participant", "a function, an object with consume(), a pipeline or tasks", participant);
  }

  register(name: string | RegExp, participant: Participant, given?: RegisterOptions): void {
    const { params = {}, concurrency } = registerOptions(given, "register");
    const consumer = this.#toConsumer(participant);
    if (!(name instanceof RegExp)) {
      if (typeof name !== "string" || name === "") invalid("A participant's name", "text or a RegExp", name);
      if (KINDS.has(name)) refuse(`${quote(name)} is the name of a kind of node. Give the participant another.`);
    }
    this.add({
      name,
      consumer: consumer && concurrency ? limited(consumer, concurrency) : consumer,
      params: frozen(params),
      concurrency,
      usesPool: isPipeline(participant),
    });
  }

  /** What the interpreter needs to know of it. */
  describe(name: string): { kind: "call" | "task"; params: JsonObject } | undefined {
    const found = this.find(name);
    return found && { kind: found.consumer ? "call" : "task", params: found.params };
  }
}
