import { toFailure } from "../interpreter/halting.ts";
import type { Call, CancelReason } from "../interpreter/records.ts";
import { Scope } from "../interpreter/scope.ts";
import type { RunEvent } from "../interpreter/step.ts";
import { isObject, toJsonObject } from "../json.ts";
import type { Consumer, Fields, WorkItem } from "./participants.ts";
import type { Run } from "./run.ts";

/** A signal is costly to make, and a controller makes its own only when it is read. */
class LazyWorkItem implements WorkItem {
  static readonly #signal: PropertyDescriptor = {
    enumerable: true,
    get(this: LazyWorkItem) {
      return this.#controller.signal;
    },
  };

  declare signal: AbortSignal;
  readonly fields: Fields;
  readonly params: Fields;
  readonly key: string;
  readonly run: string;
  readonly participant: string;
  readonly #controller: AbortController;

  constructor(run: Run, key: string, call: Call, controller: AbortController) {
    this.fields = new Scope(run.records, run.records.frame(call.frame)).all("fields");
    this.params = { ...call.params };
    this.key = `${run.summary?.nonce}-${key}`;
    this.run = run.id;
    this.participant = call.participant;
    this.#controller = controller;
    // Its own property, so that spreading the item keeps it.
    Object.defineProperty(this, "signal", LazyWorkItem.#signal);
  }
}

/** One delivery of a call to its participant. */
export class Flight {
  readonly #key: string;
  readonly #consumer: Consumer;
  readonly #item: WorkItem;
  readonly #controller = new AbortController();
  #hasReplied = false;
  #cleanUp: Promise<void> | undefined;
  stoppedBy: CancelReason | "close" | undefined;

  constructor(run: Run, key: string, call: Call, consumer: Consumer) {
    this.#key = key;
    this.#consumer = consumer;
    this.#item = new LazyWorkItem(run, key, call, this.#controller);
  }

  async perform(): Promise<RunEvent> {
    try {
      const result = await this.#consumer.consume(this.#item);
      const fields = isObject(result) ? toJsonObject(result, `The result of ${this.#item.participant}`) : undefined;
      return { type: "reply", key: this.#key, fields };
    } catch (error) {
      return { type: "reply", key: this.#key, failure: toFailure(error) };
    } finally {
      this.#hasReplied = true;
    }
  }

  /** Gives the reply to a call that was cancelled: after the participant's clean-up, or at once for a kill. */
  async cancel(reason: CancelReason, fault: (error: unknown) => void): Promise<RunEvent> {
    this.#cleanUp ??= this.stop(reason).catch(fault);
    if (reason !== "kill") await this.#cleanUp;
    return { type: "reply", key: this.#key };
  }

  /** A closing engine cancels nothing: the call is still wanted, and will be delivered again. */
  async stop(reason: CancelReason | "close"): Promise<void> {
    if (this.stoppedBy) return;
    this.stoppedBy = reason;
    if (this.#hasReplied) return;
    this.#controller.abort(reason);
    if (reason !== "close") await this.#consumer.cancel?.(reason, this.#item);
  }
}
