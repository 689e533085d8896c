// Decodes three stretches of a sequential scan at once. One symbol cannot be read until the last has been, so a single
// stream leaves most of a processor idle, and mispredicts a branch at the end of each block.
//
// Only the first lane starts where an MCU is known to. The others guess, and Huffman codes being what they are, fall
// into step within a few MCUs. Each lane leaves records: an MCU's blocks, with DC differences, after the position at
// which it ended. records.ts takes only those that start where the scan really is, so a wrong guess costs only time.
import { allocate } from "../../../memory";
import { FIRST_BLOCK, OVERFLOW } from "./component";
import { INDEX_BITS, INVALID, lengthOf, lookUp, runOf, valueIn } from "./huffman";
import { createMachine, Machine, STEPS, TRANSITION_BYTES, Transition, tableAtStall } from "./machine";
import { MCU_BITS, peek, RESTART_BITS } from "./reader";
import { Scan } from "./scan";

export const LANE_COUNT = 3;
/** Lanes are checked against their limits only after this many loads, each of which can end one MCU. */
const LOADS_BETWEEN_CHECKS = 16;
const RECORD_BYTES_PER_LANE: usize = 128 * 1024;

@unmanaged
export class Lane {
  position: i32;
  /** The transition to go on from. */
  at: Transition;
  /** The record that is being filled, and the first. The one before the first holds where the lane started. */
  record: usize;
  records: usize;
  /** Where the next lane started. */
  goal: i32;
}

/** The lanes lie just after this. */
@unmanaged
export class Lanes {
  scan: Scan;
  machine: Machine;
  /** Where the scan's row of MCUs is stored. A record is laid out like an MCU there. */
  row: usize;
  mcuBytes: usize;
  /** How many records a lane has room for, and how long MCUs have lately been. */
  capacity: i32;
  mcuBits: i32;
  /** The lane whose records are being taken, and the next of them. */
  current: i32;
  cursor: usize;

  @inline lane(index: i32): Lane {
    return changetype<Lane>(changetype<usize>(this) + offsetof<Lanes>() + offsetof<Lane>() * index);
  }

  /** How much data would nearly fill the lanes. */
  @inline get appetite(): i32 {
    return ((this.capacity * 5) / 8) * this.mcuBits * LANE_COUNT;
  }
}

export function createJpegLanes(units: i32, components: i32, row: usize, mcuBytes: usize, mcuBits: i32): Lanes {
  const lanes = changetype<Lanes>(allocate(offsetof<Lanes>() + offsetof<Lane>() * LANE_COUNT));
  lanes.machine = createMachine(units, components);
  lanes.row = row;
  lanes.mcuBytes = mcuBytes;
  lanes.capacity = <i32>(RECORD_BYTES_PER_LANE / mcuBytes);
  lanes.mcuBits = mcuBits;
  lanes.current = LANE_COUNT;
  for (let index = 0; index < LANE_COUNT; index++) {
    const lane = lanes.lane(index);
    lane.records = lane.record = allocate(mcuBytes * (lanes.capacity + LOADS_BETWEEN_CHECKS + 2)) + mcuBytes;
  }
  return lanes;
}

/** The next 56 bits, and below them a 1 that shows how far they have been shifted since. */
// @inline
function loadMarked(origin: usize, position: i32): u64 {
  return (load<u64>(origin - <usize>(position >>> 3)) | 1) << (<u64>(<u32>position & 7));
}

// @inline
function entryAfter(transition: Transition, bits: u64): usize {
  return transition.table + <usize>(bits >>> (64 - INDEX_BITS)) * 4;
}

// @inline
function follow(transition: Transition, entry: usize): Transition {
  return changetype<Transition>(transition.state + <usize>load<u8>(entry, 1) * (TRANSITION_BYTES / 2));
}

/** Stores the entry's value, and returns the bits after it. */
// @inline
function take(entry: usize, bits: u64, to: usize): u64 {
  const length = <u64>load<u8>(entry);
  const rest = bits << length;
  store<u16>(to, (<u32>rotl<u64>(bits, length) ^ <u32>rest) + <u32>load<u16>(entry, 2));
  return rest;
}

// @inline
function settle(lane: Lane, last: Transition, bits: u64): void {
  const position = (lane.position & ~7) + <i32>ctz(bits);
  const record = lane.record;
  lane.position = position;
  lane.record = record + last.advance;
  store<i32>(record, position);
}

/** Reads the symbol on which a lane stalled, and returns the transition to go on from. */
function unstall(lanes: Lanes, index: i32, stall: Transition): Transition {
  const lane = lanes.lane(index);
  const bits = peek(lanes.scan.reader.origin, lane.position);
  const entry = lookUp(tableAtStall(lanes.machine, lanes.scan, stall), bits);
  if (entry != INVALID) {
    const next = changetype<Transition>(stall.state + runOf(entry) * TRANSITION_BYTES);
    lane.position += lengthOf(entry);
    store<u16>(lane.record + next.slot, valueIn(entry, bits));
    return next;
  }
  // Most likely a restart marker, with an MCU after it. The record is spoiled, in case it was damage.
  lane.position = ((lane.position + 7) & ~7) + RESTART_BITS;
  store<i32>(lane.record, lane.position);
  store<u16>(lane.record + FIRST_BLOCK + OVERFLOW, 1);
  lane.record += lanes.mcuBytes;
  return lanes.machine.start;
}

// @inline
function resume(lanes: Lanes, index: i32, last: Transition): Transition {
  const next = last.resume;
  return next ? next : unstall(lanes, index, last);
}

function advance(lanes: Lanes, origin: usize): void {
  const a = lanes.lane(0);
  const b = lanes.lane(1);
  const c = lanes.lane(2);
  let atA = a.at;
  let atB = b.at;
  let atC = c.at;
  for (let loads = LOADS_BETWEEN_CHECKS; loads > 0; loads--) {
    let bitsA = loadMarked(origin, a.position);
    let bitsB = loadMarked(origin, b.position);
    let bitsC = loadMarked(origin, c.position);
    // @unroll 3
    for (let step = 0; step < STEPS; step++) {
      const entryA = entryAfter(atA, bitsA);
      atA = follow(atA, entryA);
      bitsA = take(entryA, bitsA, a.record + atA.slot);
      const entryB = entryAfter(atB, bitsB);
      atB = follow(atB, entryB);
      bitsB = take(entryB, bitsB, b.record + atB.slot);
      const entryC = entryAfter(atC, bitsC);
      atC = follow(atC, entryC);
      bitsC = take(entryC, bitsC, c.record + atC.slot);
    }
    settle(a, atA, bitsA);
    settle(b, atB, bitsB);
    settle(c, atC, bitsC);
    atA = resume(lanes, 0, atA);
    atB = resume(lanes, 1, atB);
    atC = resume(lanes, 2, atC);
  }
  a.at = atA;
  b.at = atB;
  c.at = atC;
}

/** Parks the lanes that are out of room or data, and says whether any other has yet to reach its goal. */
// @inline
function unfinished(lanes: Lanes, end: i32): bool {
  let any = false;
  for (let index = 0; index < LANE_COUNT; index++) {
    const lane = lanes.lane(index);
    const full = lane.record >= lane.records + lanes.mcuBytes * lanes.capacity;
    if (full || lane.position >= end) lane.at = lanes.machine.parked;
    else if (lane.position < lane.goal) any = true;
  }
  return any;
}

/** Gives each lane `span` bits from the reader's position on, and makes their records the ones to take. */
export function runLanes(lanes: Lanes, span: i32): void {
  const reader = lanes.scan.reader;
  for (let index = 0; index < LANE_COUNT; index++) {
    const lane = lanes.lane(index);
    memory.fill(lane.records, 0, lane.record + lanes.mcuBytes - lane.records);
    lane.record = lane.records;
    lane.at = lanes.machine.start;
    lane.position = reader.position + index * span;
    lane.goal = lane.position + span;
    store<i32>(lane.records - lanes.mcuBytes, lane.position);
  }
  while (unfinished(lanes, reader.end)) advance(lanes, reader.origin);

  const last = lanes.lane(LANE_COUNT - 1);
  const mcus = <i32>((last.record - last.records) / lanes.mcuBytes);
  lanes.mcuBits = min((last.position - (last.goal - span)) / (mcus + 1) + 1, MCU_BITS);
  lanes.current = 0;
  lanes.cursor = lanes.lane(0).records;
}
