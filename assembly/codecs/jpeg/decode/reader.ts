// A window on a scan's coded data, with the byte stuffing gone (T.81, B.1.1.5).
import { allocate, create } from "../../../memory";
import { MAX_BLOCKS_IN_MCU } from "./constants";

/** No MCU is longer than this, whatever the data: a coefficient takes at most 32 bits. */
export const MCU_BITS = MAX_BLOCKS_IN_MCU * 64 * 32;
const MAX_RESTARTS = 2048;
/** A restart marker stays in the window as this many ones, which is no Huffman code. */
export const RESTART_BITS = 16;
const RST0 = 0xd0;

/**
 * Bytes lie in reverse order, so that one little-endian load gives the next bits with the first on top.
 * Positions are in bits.
 */
@unmanaged
export class Reader {
  /** Where the file's bytes are put, to be taken into the window. */
  input: usize;
  /** The load at this address has the window's first byte on top. */
  origin: usize;
  position: i32;
  end: i32;
  /** Whether the scan's data stops at `end`. */
  ended: bool;
  /** Whether nothing has been read since it was fed. */
  fresh: bool;
  /** The restart markers that lie ahead: each is its position, plus its number from 0 to 7. */
  restarts: usize;
  nextRestart: i32;
  restartCount: i32;

  @inline get hasRestart(): bool {
    return this.nextRestart < this.restartCount;
  }

  @inline restartAt(index: i32): i32 {
    return load<i32>(this.restarts + <usize>index * 4);
  }

  /** Where the data stops, as far as is known: at a restart marker, or at the end. */
  @inline get stop(): i32 {
    return this.hasRestart ? this.restartAt(this.nextRestart) & ~7 : this.end;
  }

  reset(): void {
    this.position = this.end = this.nextRestart = this.restartCount = 0;
    this.ended = false;
  }
}

/** At least 57 bits from `position` on, with the first on top. */
// @inline
export function peek(origin: usize, position: i32): u64 {
  return load<u64>(origin - <usize>(position >>> 3)) << (<u64>(position & 7));
}

/** `capacity` is the most bytes that the window will hold unread. */
export function createJpegReader(input: usize, capacity: usize): Reader {
  const reader = create<Reader>();
  // A damaged MCU may be read to its end before anyone notices that it has run past the data.
  const bytes = capacity + MCU_BITS / 8;
  reader.input = input;
  reader.origin = allocate(bytes) + bytes - 8;
  reader.restarts = allocate(min<usize>(MAX_RESTARTS, capacity / 2 + 1) * 4);
  return reader;
}

/** How many bytes the window holds that have not been read. */
export function unreadJpegBytes(reader: Reader): i32 {
  return max(0, (reader.end >> 3) - (reader.position >> 3));
}

/** Moves what is unread to the window's start. */
function dropRead(reader: Reader): void {
  const unread = unreadJpegBytes(reader);
  const dropped = reader.end - unread * 8;
  const first = reader.origin + 8;
  memory.copy(first - unread, first - (reader.end >> 3), unread);
  reader.position -= dropped;
  reader.end -= dropped;
  reader.restartCount -= reader.nextRestart;
  for (let i = 0; i < reader.restartCount; i++) {
    store<i32>(reader.restarts + <usize>i * 4, reader.restartAt(reader.nextRestart + i) - dropped);
  }
  reader.nextRestart = 0;
}

/** Takes up to `length` bytes of input into the window, and returns how many. `last` says that no more follow. */
export function feedJpegReader(reader: Reader, length: usize, last: bool): usize {
  dropRead(reader);
  const first = reader.origin + 8;
  const end = reader.input + length;
  let from = reader.input;
  let to = first - (reader.end >> 3);
  while (from < end) {
    const bytes = v128.load(from);
    v128.store(to - 16, i8x16.shuffle(bytes, bytes, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0));
    const marks = i8x16.bitmask(i8x16.eq(bytes, i8x16.splat(-1)));
    if (marks == 0 && from + 16 <= end) {
      from += 16;
      to -= 16;
      continue;
    }
    const plain = min<usize>(ctz(marks), end - from);
    from += plain;
    to -= plain;
    if (from + 2 > end) break;
    const marker = <i32>load<u8>(from, 1);
    if (marker == 0) {
      from += 2;
      to--;
    } else if (marker == 0xff) {
      from++;
    } else if ((marker & ~7) != RST0) {
      reader.ended = true;
      break;
    } else {
      if (reader.restartCount == MAX_RESTARTS) break;
      store<i32>(reader.restarts + 4 * reader.restartCount++, <i32>(first - to) * 8 + (marker & 7));
      from += 2;
      to -= 2;
      store<u16>(to, 0xffff);
    }
  }
  reader.end = <i32>(first - to) * 8;
  reader.fresh = true;
  if (last && from + 2 > end) reader.ended = true;
  return from - reader.input;
}
