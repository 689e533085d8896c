import { invalid, options } from "../../errors/rules.ts";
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
}

export interface Registration {
  /** `tasks` has none. */
  consumer?: Consumer;
  params: JsonObject;
}

const registerOptions = options<RegisterOptions>({ params: toJsonObject });

export class Participants {
  readonly #blobs: Blobs;
  readonly #byName = new Map<string, Registration>();
  readonly #byPattern = new Map<string, Registration & { pattern: RegExp }>();

  constructor(blobs: Blobs) {
    this.#blobs = blobs;
  }

  #toConsumer(participant: Participant): Consumer | undefined {
    if (participant === tasks) return undefined;
    if (typeof participant === "function") return { consume: participant };
    if (typeof Object(participant).consume === "function") return participant as Consumer;
    if (typeof Object(participant).run === "function")
      return pipelineParticipant(participant as ImagePipeline, this.#blobs);
    invalid("A participant", "a function, an object with consume(), a pipeline or tasks", participant);
  }

  register(name: string | RegExp, participant: Participant, given?: RegisterOptions): void {
    const { params = {} } = registerOptions(given, "register");
    const registration = { consumer: this.#toConsumer(participant), params: frozen(params) };
    if (name instanceof RegExp) this.#byPattern.set(String(name), { ...registration, pattern: name });
    else if (typeof name !== "string" || name === "") invalid("A participant's name", "text or a RegExp", name);
    else if (KINDS.has(name)) refuse(`${quote(name)} is the name of a kind of node. Give the participant another.`);
    else this.#byName.set(name, registration);
  }

  /** A name comes before a pattern, and an earlier pattern before a later one. */
  find(name: string): Registration | undefined {
    return this.#byName.get(name) ?? [...this.#byPattern.values()].find(({ pattern }) => name.search(pattern) >= 0);
  }

  /** What the interpreter needs to know of it. */
  describe(name: string): { kind: "call" | "task"; params: JsonObject } | undefined {
    const found = this.find(name);
    return found && { kind: found.consumer ? "call" : "task", params: found.params };
  }
}
