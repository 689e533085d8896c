// The state of a zlib stream that is being inflated.
import { BitCursor, BlockCodes } from "./block-codes";

export enum Phase {
  StreamHeader,
  BlockHeader,
  Stored,
  Symbols,
  Checksum,
}

@unmanaged
export class Inflater {
  input: BitCursor;
  inputBytes: u32;
  inputIsOver: bool;
  codes: BlockCodes;
  /** For each distance under 16, the lanes that repeat so many bytes across a vector. */
  patterns: usize;

  /** In order: the oldest byte that a match may copy, the first not yet taken, and the next to be written. */
  window: usize;
  unread: usize;
  output: usize;
  windowEnd: usize;

  phase: Phase;
  isLastBlock: bool;
  storedLeft: u32;
  adler: u32;
  blocks: u32;
  /** Why it stopped for good, or `INFLATE_READY`. */
  outcome: i32;

  @inline get bytesLeft(): i32 {
    return this.inputBytes - ((this.input.position + 7) >> 3);
  }

  @inline endBlock(): void {
    this.phase = this.isLastBlock ? Phase.Checksum : Phase.BlockHeader;
  }
}
