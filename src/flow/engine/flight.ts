import { toFailure } from "../interpreter/halting.ts";
import type { Call, CancelReason } from "../interpreter/records.ts";
import { Scope } from "../interpreter/scope.ts";
import type { RunEvent } from "../interpreter/step.ts";
import { isObject, toJsonObject } from "../json.ts";
import type { Consumer, WorkItem } from "./participants.ts";
import type { Run } from "./run.ts";

/** One delivery of a call to its participant. */
export class Flight {
  readonly #key: string;
  readonly #consumer: Consumer;
  readonly #item: WorkItem;
  /** Its signal is costly to make, and is made only if it is read. */
  readonly #controller = new AbortController();
  #hasReplied = false;
  stoppedBy: CancelReason | "close" | undefined;

  constructor(run: Run, key: string, call: Call, consumer: Consumer) {
    const controller = this.#controller;
    this.#key = key;
    this.#consumer = consumer;
    this.#item = {
      fields: new Scope(run.records, run.records.frame(call.frame)).all("fields"),
      params: { ...call.params },
      key: `${run.summary?.nonce}-${key}`,
      run: run.id,
      participant: call.participant,
      get signal() {
        return controller.signal;
      },
    };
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

  /** A closing engine cancels nothing: the call is still wanted, and will be delivered again. */
  async stop(reason: CancelReason | "close"): Promise<void> {
    if (this.stoppedBy) return;
    this.stoppedBy = reason;
    if (this.#hasReplied) return;
    this.#controller.abort(reason);
    if (reason !== "close") await this.#consumer.cancel?.(reason, this.#item);
  }
}
