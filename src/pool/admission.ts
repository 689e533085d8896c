import { isEdge } from "../runtime/environment.ts";
import { Gate } from "../scheduler/gate.ts";
import { Line, type Place } from "../scheduler/line.ts";
import type { Scope } from "../scheduler/scope.ts";
import { watchTurn } from "./leases.ts";

/** Inputs may fill this much of the memory, which leaves the rest for the jobs that will free them. */
const INPUT_SHARE = 1 / 2;
/** Set aside for all the lanes together, so that an ordinary job need not ask for its memory across threads. */
const ALLOWANCE_SHARE = 1 / 8;

/**
 * Shares out a pool's lanes and memory. A job takes, in this order, memory for its input, a lane, and memory for
 * its plan. None can wait for ever: a plan is granted when no other is held, and the oldest input may always grow.
 */
export class Admission {
  readonly memory: number;
  readonly lanes: number;
  inputBytes = 0;
  planBytes = 0;
  lanesInUse = 0;
  /** Inputs that are quick to read and have no lane yet. One for each lane keeps them all busy. */
  readAhead = 0;
  /** Oldest first. */
  readonly admitted = new Line<Ticket>();
  readonly inputGate = new Gate();
  readonly laneGate = new Gate();
  readonly planGate = new Gate();
  /** A gate for each input that has outgrown its share, since the oldest must not wait behind another. */
  readonly growthGates = new Set<Gate>();

  constructor(memory: number, lanes: number) {
    this.memory = memory;
    this.lanes = lanes;
  }

  fits(bytes: number): boolean {
    return this.inputBytes + this.planBytes + bytes <= this.memory;
  }

  fitsInput(bytes: number): boolean {
    return this.planGate.waiting === 0 && this.inputBytes + bytes <= this.memory * INPUT_SHARE && this.fits(bytes);
  }

  /** Those furthest along go first. */
  advance(): void {
    this.planGate.advance();
    this.laneGate.advance();
    for (const gate of this.growthGates) gate.advance();
    this.inputGate.advance();
  }
}

/** What one job holds. Each method gives a promise only when the job must wait. */
export class Ticket {
  readonly #pool: Admission;
  readonly #scope: Scope;
  #place: Place<Ticket> | undefined;
  #growthGate: Gate | undefined;
  #inputBytes = 0;
  #planBytes = 0;
  #readAhead = 0;
  #lanes = 0;
  #closed = false;

  constructor(pool: Admission, scope: Scope) {
    this.#pool = pool;
    this.#scope = scope;
  }

  get planBytes(): number {
    return this.#planBytes;
  }

  /** A `slow` input is read without regard to the lanes, so that a stalled upload holds up no other job. */
  admit(bytes: number, slow: boolean): Promise<void> | undefined {
    const pool = this.#pool;
    return this.#pass(pool.inputGate, () => {
      const hasRoom = pool.growthGates.size === 0 && pool.fitsInput(bytes) && (slow || pool.readAhead < pool.lanes);
      if (!hasRoom && pool.admitted.size > 0) return false;
      this.#place = pool.admitted.push(this);
      this.#setReadAhead(slow ? 0 : 1);
      return this.#setInput(bytes);
    });
  }

  /** Makes sure of room for an input that has turned out to be at least this long. */
  grow(bytes: number): Promise<void> | undefined {
    if (bytes <= this.#inputBytes || this.#closed) return;
    const pool = this.#pool;
    const gate = new Gate();
    this.#growthGate = gate;
    pool.growthGates.add(gate);
    return this.#pass(gate, () => {
      if (pool.admitted.first !== this && !pool.fitsInput(bytes - this.#inputBytes)) return false;
      pool.growthGates.delete(gate);
      return this.#setInput(bytes);
    });
  }

  /** Holds just this much for an input that is in memory already. */
  hold(bytes: number): void {
    this.#setInput(bytes);
    this.#pool.advance();
  }

  /** Waits for a lane, with an input whose size is now known. */
  takeLane(inputBytes: number): Promise<void> | undefined {
    const pool = this.#pool;
    this.#setInput(inputBytes);
    const waiting = this.#pass(pool.laneGate, () => {
      if (pool.lanesInUse >= pool.lanes) return false;
      const allowance = Math.floor((Math.min(pool.memory, 2 ** 32) * ALLOWANCE_SHARE) / pool.lanes);
      if (pool.planGate.waiting === 0 && pool.fits(allowance)) this.#setPlan(allowance);
      this.#setReadAhead(0);
      return this.#setLanes(1);
    });
    pool.advance();
    return waiting;
  }

  /** Trades what it holds for a plan of this cost. */
  reserve(bytes: number): Promise<void> | undefined {
    if (bytes <= this.#planBytes) return;
    const pool = this.#pool;
    this.#setPlan(0);
    pool.planGate.advance();
    return this.#pass(pool.planGate, () => (pool.planBytes === 0 || pool.fits(bytes)) && this.#setPlan(bytes));
  }

  /** Gives everything back. It may be called again. */
  close(): void {
    const pool = this.#pool;
    this.#closed = true;
    if (this.#place) pool.admitted.remove(this.#place);
    if (this.#growthGate) pool.growthGates.delete(this.#growthGate);
    this.#growthGate?.advance();
    this.#setInput(0);
    this.#setPlan(0);
    this.#setReadAhead(0);
    this.#setLanes(0);
    pool.advance();
  }

  /** A job that an edge runtime dropped is still in line when its ticket is closed. It passes, and takes nothing. */
  #pass(gate: Gate, enter: () => boolean): Promise<void> | undefined {
    const turn = gate.pass(() => this.#closed || enter(), this.#scope);
    return turn && isEdge ? watchTurn(turn, gate) : turn;
  }

  #setInput(bytes: number): true {
    this.#pool.inputBytes += bytes - this.#inputBytes;
    this.#inputBytes = bytes;
    return true;
  }

  #setPlan(bytes: number): true {
    this.#pool.planBytes += bytes - this.#planBytes;
    this.#planBytes = bytes;
    return true;
  }

  #setLanes(count: number): true {
    this.#pool.lanesInUse += count - this.#lanes;
    this.#lanes = count;
    return true;
  }

  #setReadAhead(count: number): void {
    this.#pool.readAhead += count - this.#readAhead;
    this.#readAhead = count;
  }
}
