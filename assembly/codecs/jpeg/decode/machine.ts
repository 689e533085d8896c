// A sequential scan's grammar as a state machine, so that a lane can take a step without a branch.
//
// A state is a block of the MCU and a place in it. A step looks up the next bits in the state's table, whose entries
// are those of huffman.ts with the run doubled, and the run picks a transition. Past the last coefficient that is kept,
// an entry covers several symbols. What does not fit a table is a stall: steps then take no bits until it is seen to.
import { allocate, create } from "../../../memory";
import { FIRST_BLOCK, slotAt, UNWANTED } from "./component";
import { fillEntries, INDEX_BITS, INVALID, LOOKUP_BYTES, lengthOf, lookUp, runOf } from "./huffman";
import { Scan, Unit } from "./scan";

/** Steps for each load of 56 bits. */
export const STEPS = 3;
const MAX_STEP_BITS = 56 / STEPS;
/** A component has a table for DC, one for AC, and one that skips. */
const TABLE_SET_BYTES = LOOKUP_BYTES * 3;
/** How many places an entry may pass over before its last symbol. None of them may be the block's last. */
const MAX_SKIPPED = 7;
/** The run of a stall, which leads past all other transitions. */
const STALL = 127;
const STALL_ENTRY: u32 = (2 * STALL) << 8;
const TRANSITIONS_PER_UNIT = STALL + 64;

@unmanaged
export class Transition {
  /** The table for the next step. */
  table: usize;
  /** The transition that a run of 0 picks in the next step. */
  state: usize;
  /** Where to go on from after the last step of a load, or null after a stall. */
  resume: Transition | null;
  /** Where this step's value goes in the MCU. */
  slot: u16;
  /** If the MCU has ended, its size. */
  advance: u16;
}

export const TRANSITION_BYTES = 16;

@unmanaged
export class Machine {
  transitions: usize;
  tables: usize;
  /** A table of nothing but stalls. */
  stalls: usize;
  /** Leads into an MCU. */
  start: Transition;
  /** Idles after an MCU, until the next load. */
  ended: Transition;
  /** Idles for good. */
  parked: Transition;

  @inline transition(unit: i32, place: i32): Transition {
    return changetype<Transition>(this.transitions + (unit * TRANSITIONS_PER_UNIT + place) * TRANSITION_BYTES);
  }
}

export function createMachine(units: i32, components: i32): Machine {
  const machine = create<Machine>();
  machine.transitions = allocate(units * TRANSITIONS_PER_UNIT * TRANSITION_BYTES);
  machine.tables = allocate(TABLE_SET_BYTES * components);
  machine.stalls = allocate(LOOKUP_BYTES);
  machine.start = create<Transition>();
  machine.ended = create<Transition>();
  machine.parked = create<Transition>();
  return machine;
}

/** The Huffman table that has the symbol on which a lane stalled. */
export function tableAtStall(machine: Machine, scan: Scan, stall: Transition): usize {
  const index = <i32>(stall.state - machine.transitions) / TRANSITION_BYTES;
  const unit = scan.unit(index / TRANSITIONS_PER_UNIT);
  return index % TRANSITIONS_PER_UNIT == 0 ? unit.dcTable : unit.acTable;
}

/** Each entry is for the last symbol that its index makes certain, with up to `mostSkipped` places before it. */
function buildSteps(to: usize, table: usize, mostSkipped: i32): void {
  for (let index = 0; index < 1 << INDEX_BITS; index++) {
    let step = STALL_ENTRY;
    for (let used = 0, skipped = 0; used < INDEX_BITS && skipped <= mostSkipped;) {
      const bits = (<u64>index) << (64 - INDEX_BITS + used);
      const entry = lookUp(table, bits);
      const certain = entry == lookUp(table, bits | (<u64>-1 >>> (INDEX_BITS - used)));
      if (!certain || entry == INVALID || used + lengthOf(entry) > MAX_STEP_BITS) break;
      const bias = (entry >>> 16) - ((index >> (INDEX_BITS - used)) << lengthOf(entry));
      used += lengthOf(entry);
      skipped += runOf(entry);
      step = (bias << 16) | ((2 * skipped++) << 8) | used;
    }
    store<u32>(to + index * 4, step);
  }
}

function lead(from: Transition, table: usize, state: usize): void {
  from.table = table;
  from.state = state;
}

function idle(machine: Machine, transition: Transition, resume: Transition | null): void {
  lead(transition, machine.stalls, changetype<usize>(transition) - STALL * TRANSITION_BYTES);
  transition.resume = resume;
  transition.slot = <u16>(FIRST_BLOCK + UNWANTED);
}

/** Makes a block's transitions. Those that end it are like `exit`, which is then made to lead into it. */
function linkUnit(machine: Machine, index: i32, unit: Unit, offset: usize, tables: usize, exit: Transition): void {
  const ac = tables + LOOKUP_BYTES;
  const skip = ac + LOOKUP_BYTES;
  for (let place = 0; place < STALL; place++) {
    const transition = machine.transition(index, place);
    const next = changetype<usize>(transition) + TRANSITION_BYTES;
    const skips = unit.component.kept >>> place <= 1 && place + MAX_SKIPPED < 63;
    if (place >= 63) memory.copy(changetype<usize>(transition), changetype<usize>(exit), TRANSITION_BYTES);
    else lead(transition, skips ? skip : ac, next);
    if (transition.advance == 0) transition.resume = transition;
    transition.slot = <u16>(offset + slotAt(unit.component.slots, place));
  }
  for (let place = 0; place < 64; place++) idle(machine, machine.transition(index, STALL + place), null);
  lead(exit, tables, changetype<usize>(machine.transition(index, 0)));
  exit.advance = 0;
}

/** `mcu` is where the first MCU of the scan's row is stored. */
export function buildMachine(machine: Machine, scan: Scan, mcu: usize, mcuBytes: usize): void {
  fillEntries(machine.stalls, 1 << INDEX_BITS, STALL_ENTRY);
  idle(machine, machine.parked, machine.parked);
  idle(machine, machine.ended, machine.start);
  machine.ended.advance = <u16>mcuBytes;

  // Blocks are linked from the last to the first, and `start` always leads into those that have been.
  memory.copy(changetype<usize>(machine.start), changetype<usize>(machine.ended), TRANSITION_BYTES);
  let tables = machine.tables - TABLE_SET_BYTES;
  for (let index = scan.unitCount - 1, dcTable: usize = 0, acTable: usize = 0; index >= 0; index--) {
    const unit = scan.unit(index);
    if (unit.dcTable != dcTable || unit.acTable != acTable) {
      dcTable = unit.dcTable;
      acTable = unit.acTable;
      tables += TABLE_SET_BYTES;
      buildSteps(tables, dcTable, 0);
      buildSteps(tables + LOOKUP_BYTES, acTable, 0);
      buildSteps(tables + 2 * LOOKUP_BYTES, acTable, MAX_SKIPPED);
    }
    linkUnit(machine, index, unit, unit.first - mcu, tables, machine.start);
  }
}
