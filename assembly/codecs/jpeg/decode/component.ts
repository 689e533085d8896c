// How a component's blocks are stored, and the tables that turn them into samples.
//
// A block holds only the `rows` by `columns` coefficients that its transform reads, as 16-bit numbers:
//
//   [ a bit for each coefficient that is not zero; progressive only ] [ overflow ] [ unwanted ] [ coefficients ]
//                                                                                               ^ the block's address
// So that decoding needs no branch, each coefficient is stored somewhere: those that are not kept go to `unwanted`,
// and any past the 64th to `overflow`.
import { allocate, create } from "../../../memory";
import { ZIGZAG_TO_NATURAL } from "../zigzag";
import { MCU_HEADER_BYTES } from "./constants";

export const UNWANTED = -2;
export const OVERFLOW = -4;
/** From the start of an MCU in a sequential scan to its first block's address. */
export const FIRST_BLOCK = MCU_HEADER_BYTES - OVERFLOW;
export const NONZERO = -12;
/** The most coefficients a side that the small transform takes. */
export const SMALL = 4;
/** The run of one symbol can lead this far past a block's last coefficient. */
export const PLACES = 128;

@unmanaged
export class Component {
  columns: i32;
  rows: i32;
  /** Whether a row of a block has four coefficients. If not it has eight: the even ones, and then the odd. */
  small: bool;
  /** Bytes from one block to the next, and how many of them lie before its address. */
  blockBytes: i32;
  headerBytes: i32;
  /** The bytes of the blocks that lie side by side in an MCU. */
  groupBytes: i32;
  /** For each place in the coded order, where in the block it is stored, as a signed byte. */
  slots: usize;
  /** A bit for each place in the coded order that is kept. */
  kept: u64;
  /** Laid out like a block, and zero for all that is not kept. */
  quantizers: usize;
  /** The transform's cosines, along a row and down a column. */
  across: usize;
  down: usize;
  /** Room for a block between the transform's passes, and one more vector. */
  scratch: usize;
  /** The last DC coefficient. */
  prediction: i32;
}

// @inline
export function slotAt(slots: usize, place: i32): usize {
  return <usize>load<i8>(slots + place);
}

/** `across` and `down` are as `inverseCosines` lays them out. */
export function createJpegBlockFormat(
  columns: i32,
  rows: i32,
  group: i32,
  progressive: bool,
  across: usize,
  down: usize,
): Component {
  const component = create<Component>();
  const small = max(columns, rows) <= SMALL;
  component.columns = columns;
  component.rows = rows;
  component.small = small;
  component.headerBytes = progressive ? -NONZERO : -OVERFLOW;
  component.blockBytes = component.headerBytes + rows * (small ? 8 : 16);
  component.groupBytes = component.blockBytes * group;
  component.scratch = allocate(128 + 16);
  component.slots = allocate(PLACES);
  component.quantizers = allocate(128);
  component.across = across;
  component.down = down;
  memory.fill(component.slots, <u8>OVERFLOW, PLACES);
  for (let place = 0; place < 64; place++) {
    const natural = <i32>load<u8>(ZIGZAG_TO_NATURAL + place);
    const row = natural >> 3;
    const column = natural & 7;
    const kept = row < rows && column < columns;
    const index = small ? row * 4 + column : row * 8 + (column & 1) * 4 + (column >> 1);
    store<i8>(component.slots + place, kept ? index * 2 : UNWANTED);
    component.kept |= (<u64>kept) << place;
  }
  return component;
}

export function jpegBlockBytes(component: Component): i32 {
  return component.blockBytes;
}

/** The last place in the coded order that is kept. */
export function lastJpegPlace(component: Component): i32 {
  return 63 - <i32>clz(component.kept);
}

/** The transform works in sixteenths. */
export const FRACTION_BITS = 4;

/** Takes 64 quantizers in the coded order, as the file has them: a byte each, or two if `wide`. */
export function setJpegQuantizers(component: Component, table: usize, wide: bool): void {
  for (let left = component.kept; left != 0; left &= left - 1) {
    const place = <i32>ctz(left);
    const quantizer = wide ? <i32>bswap<u16>(load<u16>(table + place * 2)) : <i32>load<u8>(table + place);
    store<i16>(component.quantizers + slotAt(component.slots, place), quantizer << FRACTION_BITS);
  }
}
