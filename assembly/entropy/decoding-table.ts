// Tables for Huffman codes that are read least significant bit first, as in deflate and lossless WebP.
//
// The next `rootBits` bits of input index the root table. Longer codes link on to a second table. An entry is
//
//     31      16   15  13     12     11        8   7             0
//     [ symbol ] [ flags ] [ LINK ] [ code bits ] [ bits to drop ]
//
// so `bits >>= entry` consumes a symbol: shifts look at the low six bits alone. A link holds the second table's
// offset in place of a symbol, and the width of its index in place of the code's.

export const MAX_CODE_BITS: u32 = 15;
export const LINK: u32 = 1 << 12;
const MAX_SYMBOLS = 2400;
/** Adds a code's length to both of the fields that count it. */
const BOTH_LENGTHS: u32 = 0x101;

// Scratch, filled afresh by each call.
const COUNTS = memory.data(64, 16);
const PLACES = memory.data(64, 16);
const SORTED = memory.data(2 * MAX_SYMBOLS, 16);

/** The most entries that a table can need. Only second tables that mix lengths have more entries than codes. */
// @inline
export function maxTableEntries(symbols: u32, rootBits: u32): u32 {
  return (1 << rootBits) + symbols + (2 << (MAX_CODE_BITS - rootBits));
}

// @inline
export function entrySymbol(entry: u32): u32 {
  return entry >> 16;
}

// @inline
export function entryBits(entry: u32): u32 {
  return entry & 0xff;
}

// @inline
export function entryCodeBits(entry: u32): u32 {
  return (entry >> 8) & 15;
}

/** The root entry for these bits, which may be a link. */
// @inline
export function rootEntry(table: usize, rootBits: u32, bits: u64): u32 {
  return load<u32>(table + ((<u32>bits & ((1 << rootBits) - 1)) << 2));
}

// @inline
export function followLink(table: usize, rootBits: u32, bits: u64, link: u32): u32 {
  const index = (<u32>bits >> rootBits) & ((1 << entryCodeBits(link)) - 1);
  return load<u32>(table + ((entrySymbol(link) + index) << 2));
}

/** The entry for the code at the low end of `bits`. */
// @inline
export function lookUp(table: usize, rootBits: u32, bits: u64): u32 {
  const entry = rootEntry(table, rootBits, bits);
  return entry & LINK ? followLink(table, rootBits, bits, entry) : entry;
}

// @inline
function codesOfLength(length: u32): u32 {
  return load<u32>(COUNTS + (length << 2));
}

/** Counts the codes of each length, lists their symbols in the order of their codes, and returns how many there are. */
function sortSymbols(lengths: usize, symbols: u32): u32 {
  memory.fill(COUNTS, 0, 64);
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    const length = <u32>load<u8>(lengths + symbol);
    if (length) store<u32>(COUNTS + (length << 2), codesOfLength(length) + 1);
  }
  let used: u32 = 0;
  for (let length: u32 = 1; length <= MAX_CODE_BITS; length++) {
    store<u32>(PLACES + (length << 2), used);
    used += codesOfLength(length);
  }
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    const length = <u32>load<u8>(lengths + symbol);
    if (!length) continue;
    const place = load<u32>(PLACES + (length << 2));
    store<u32>(PLACES + (length << 2), place + 1);
    store<u16>(SORTED + (place << 1), symbol);
  }
  return used;
}

/** Whether every string of bits starts with exactly one code. */
// @inline
function isComplete(): bool {
  let space: u32 = 0;
  for (let length: u32 = 1; length <= MAX_CODE_BITS; length++) space = (space << 1) + codesOfLength(length);
  return space == 1 << MAX_CODE_BITS;
}

// @inline
function meaningAt(place: u32, meanings: usize): u32 {
  const symbol = <u32>load<u16>(SORTED + (place << 1));
  return meanings ? load<u32>(meanings + (symbol << 2)) : symbol << 16;
}

/** Adds one to a code whose bits are in reverse: sets its highest clear bit, and clears those above. */
// @inline
function nextCode(code: u32, length: u32): u32 {
  const bit = <u32>0x80000000 >> clz(code ^ ((1 << length) - 1));
  return (code & (bit - 1)) | bit;
}

/** How wide a second table must be, if it starts with `left` codes of this length. */
// @inline
function secondTableBits(rootBits: u32, length: u32, left: u32): u32 {
  let bits = length - rootBits;
  for (let space = left; space < 1 << bits; space = (space << 1) + codesOfLength(rootBits + bits)) bits++;
  return bits;
}

/**
 * Builds the table for `symbols` code lengths, a byte each and none over 15, in room for `maxTableEntries` of u32.
 * Returns how many entries it took, or 0 if the lengths make no complete code. A lone symbol takes no bits.
 * The table may be moved. `meanings`, if given, has a u32 for each symbol to stand in its entries: any value for
 * the symbol, flags, and in the low byte a count of extra bits to drop with the code.
 */
export function buildDecodingTable(
  table: usize,
  rootBits: u32,
  lengths: usize,
  symbols: u32,
  meanings: usize = 0,
): u32 {
  const rootSize: u32 = 1 << rootBits;
  if (sortSymbols(lengths, symbols) == 1) {
    const entry = meaningAt(0, meanings);
    for (let i: u32 = 0; i < rootSize; i++) store<u32>(table + (i << 2), entry);
    return rootSize;
  }
  if (!isComplete()) return 0;

  let code: u32 = 0;
  let place: u32 = 0;
  // Doubling the table for each length repeats the shorter codes wherever they belong.
  for (let length: u32 = 1; length <= rootBits; length++) {
    if (place) memory.copy(table + (2 << length), table, 2 << length);
    for (let left = codesOfLength(length); left; left--) {
      store<u32>(table + (code << 2), meaningAt(place++, meanings) + length * BOTH_LENGTHS);
      code = nextCode(code, length);
    }
  }

  let prefix = rootSize;
  let start: u32 = 0;
  let end = rootSize;
  for (let length = rootBits + 1; length <= MAX_CODE_BITS; length++) {
    for (let left = codesOfLength(length); left; left--) {
      if ((code & (rootSize - 1)) != prefix) {
        const bits = secondTableBits(rootBits, length, left);
        prefix = code & (rootSize - 1);
        start = end;
        end += 1 << bits;
        store<u32>(table + (prefix << 2), (start << 16) | LINK | (bits << 8));
      }
      const entry = meaningAt(place++, meanings) + length * BOTH_LENGTHS;
      for (let i = start + (code >> rootBits); i < end; i += 1 << (length - rootBits)) {
        store<u32>(table + (i << 2), entry);
      }
      code = nextCode(code, length);
    }
  }
  return end;
}
