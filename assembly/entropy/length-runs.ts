// The run-length coding of code lengths (RFC 1951, 3.2.7), which lossless WebP shares. Symbols under 16 are lengths.

export const RUN_SYMBOLS: u32 = 19;
/** Repeats the last length 3 to 6 times. The formats differ on what that is after a zero, so it never follows one. */
export const REPEAT: u32 = 16;
/** 3 to 10 zeroes. */
export const FEW_ZEROES: u32 = 17;
/** 11 to 138 zeroes. */
export const MANY_ZEROES: u32 = 18;

/** How many bits follow a symbol, to say how far its run is past the shortest. */
// @inline
export function runExtraBits(symbol: u32): u32 {
  return symbol < REPEAT ? 0 : symbol == MANY_ZEROES ? 7 : symbol - 14;
}

// @inline
export function shortestRun(symbol: u32): u32 {
  return symbol < REPEAT ? 1 : symbol == MANY_ZEROES ? 11 : 3;
}

/**
 * Codes `count` lengths as at most as many pairs of bytes in `runs`: a symbol, then the value of its extra bits.
 * Counts the symbols in `histogram`, 19 of u32, which it clears first. Returns the number of pairs.
 */
export function codeLengthRuns(lengths: usize, count: u32, runs: usize, histogram: usize): u32 {
  memory.fill(histogram, 0, RUN_SYMBOLS << 2);
  let pairs: u32 = 0;
  for (let i: u32 = 0; i < count; pairs++) {
    const length = <u32>load<u8>(lengths + i);
    const longest = min<u32>(count - i, length ? 6 : 138);
    let run: u32 = 1;
    while (run < longest && load<u8>(lengths + i + run) == length) run++;

    let symbol = length;
    if (run >= 3 && !length) symbol = run >= 11 ? MANY_ZEROES : FEW_ZEROES;
    else if (run >= 3 && i && load<u8>(lengths + i - 1) == length) symbol = REPEAT;
    else run = 1;

    store<u16>(runs + (pairs << 1), symbol | ((run - shortestRun(symbol)) << 8));
    store<u32>(histogram + (symbol << 2), load<u32>(histogram + (symbol << 2)) + 1);
    i += run;
  }
  return pairs;
}
