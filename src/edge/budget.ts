import type { Limits } from "../image/limits.ts";
import { Admission, Ticket } from "../pool/admission.ts";
import { bytesOf, type ImageData, type Input } from "../pool/input.ts";
import { Leases } from "../pool/leases.ts";
import type { WorkerPool } from "../pool/pool.ts";
import { isEdge } from "../runtime/environment.ts";
import type { Scope } from "../scheduler/scope.ts";
import { busy } from "./refusal.ts";

/** Set aside while a function is asked for an image, since it may answer with the whole file. */
const CALL_SHARE = 1 / 6;
/** Set aside for a request whose image is yet to be read, and is of no known length. */
const STREAM_SHARE = 1 / 256;

const leases = isEdge ? new Leases() : undefined;
const admissions = new WeakMap<WorkerPool, Admission>();

/**
 * One request's share of the memory for inputs, from before its image is fetched until it is answered. The pool
 * counts a job only from when it is planned, and the plan depends on the image's header.
 */
export class Share {
  readonly #admission: Admission;
  readonly #scope: Scope;
  readonly #endLease: (() => void) | undefined;
  #ticket: Ticket;
  /** Whether it is other requests that this one waits for. */
  waiting = false;

  /** Handlers on one pool share one budget, so a handler may be made for each request. */
  constructor(pool: WorkerPool, scope: Scope) {
    this.#admission = admissions.get(pool) ?? new Admission(pool.memory, Infinity);
    admissions.set(pool, this.#admission);
    this.#scope = scope;
    this.#ticket = new Ticket(this.#admission, scope);
    this.#endLease = leases?.take(() => this.#ticket.close());
  }

  /** Waits for room, behind no more than `queue` others. */
  async enter(queue: number, callsFunction: boolean): Promise<void> {
    const { memory, inputGate } = this.#admission;
    const turn = this.#ticket.admit(Math.floor(memory * (callsFunction ? CALL_SHARE : STREAM_SHARE)), true);
    if (turn && inputGate.waiting > queue) this.#scope.abort(busy());
    await this.#wait(turn);
  }

  /** Reads an input once there is room for it. Room is set aside ahead only for a length that is `trusted`. */
  async read(input: Input, limits: Limits, trusted: boolean): Promise<ImageData> {
    input.check(limits);
    if (input.slow && trusted) {
      this.#ticket.close();
      this.#ticket = new Ticket(this.#admission, this.#scope);
      await this.#wait(this.#ticket.admit(input.size ?? Math.floor(this.#admission.memory * STREAM_SHARE), true));
    } else if (!input.slow) this.#ticket.hold(input.size as number);
    const grow = (bytes: number) => this.#wait(this.#ticket.grow(bytes));
    const data = await input.read(limits, this.#scope, grow, trusted ? input.size : 0);
    this.#ticket.hold(bytesOf(data).length);
    return data;
  }

  close(): void {
    this.#endLease?.();
    this.#ticket.close();
  }

  #wait(turn: Promise<void> | undefined): Promise<void> | undefined {
    this.waiting = turn !== undefined;
    return turn?.then(() => {
      this.waiting = false;
    });
  }
}
