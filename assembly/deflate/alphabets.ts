// Deflate's symbols (RFC 1951, 3.2.5 to 3.2.7).

export const WINDOW: u32 = 32768;
export const SHORTEST_MATCH: u32 = 3;
export const LONGEST_MATCH: u32 = 258;

export const STORED_BLOCK: u32 = 0;
export const FIXED_BLOCK: u32 = 1;
export const DYNAMIC_BLOCK: u32 = 2;

/** The main alphabet is the 256 literals, the end of a block, and the lengths of matches. */
export const END_OF_BLOCK: u32 = 256;
export const FIRST_LENGTH: u32 = 257;
export const LAST_LENGTH: u32 = 285;
export const LAST_DISTANCE: u32 = 29;
/** Each alphabet ends in two symbols that may have codes, and mean nothing. */
export const MAIN_SYMBOLS: u32 = 288;
export const DISTANCE_SYMBOLS: u32 = 32;
export const ALL_SYMBOLS: u32 = MAIN_SYMBOLS + DISTANCE_SYMBOLS;

/** The order in which a block lists the lengths of the code that codes its code lengths. */
export const RUN_ORDER = memory.data<u8>([16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15]);

// @inline
export function lengthExtraBits(symbol: u32): u32 {
  return select(0, max<u32>((symbol - FIRST_LENGTH) >> 2, 1) - 1, symbol == LAST_LENGTH);
}

export function lengthBase(symbol: u32): u32 {
  const index = symbol - FIRST_LENGTH;
  if (symbol == LAST_LENGTH) return LONGEST_MATCH;
  return SHORTEST_MATCH + (index < 4 ? index : (4 + (index & 3)) << lengthExtraBits(symbol));
}

// @inline
export function lengthSymbol(length: u32): u32 {
  const excess = length - SHORTEST_MATCH;
  const extraBits = 29 - clz(excess | 4);
  return select(LAST_LENGTH, FIRST_LENGTH + (extraBits << 2) + (excess >> extraBits), length == LONGEST_MATCH);
}

// @inline
export function distanceExtraBits(symbol: u32): u32 {
  return max<u32>(symbol >> 1, 1) - 1;
}

// @inline
export function distanceBase(symbol: u32): u32 {
  return 1 + (symbol < 2 ? symbol : (2 + (symbol & 1)) << distanceExtraBits(symbol));
}

// @inline
export function distanceSymbol(distance: u32): u32 {
  const extraBits = 30 - clz((distance - 1) | 2);
  return (extraBits << 1) + ((distance - 1) >> extraBits);
}

/** Writes the lengths of the fixed codes: the main alphabet's, then the distances'. */
export function setFixedLengths(lengths: usize): void {
  memory.fill(lengths, 8, MAIN_SYMBOLS);
  memory.fill(lengths + 144, 9, 112);
  memory.fill(lengths + 256, 7, 24);
  memory.fill(lengths + MAIN_SYMBOLS, 5, DISTANCE_SYMBOLS);
}
