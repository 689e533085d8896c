// Counts a picture's colours. Whenever there are too many, it looks at one bit less of each channel, and merges.
import { allocate, create } from "../memory";

const MOST_SHADES: u32 = 32768;
const SLOT_BITS: u32 = 16;

/** Some like colours, for which the one with the longest run stands: a flat area's colour is then known exactly. */
@unmanaged
export class Shade {
  position: v128;
  color: u32;
  pixels: u32;
  longestRun: u32;
  weight: f32;
}

export const SHADE_BYTES: usize = offsetof<Shade>();

/** All transparent pixels are the same. */
// @inline
export function visibleColor(pixel: u32): u32 {
  return select<u32>(pixel, 0, pixel >> 24);
}

/** The top bits of a pixel's channels. */
// @inline
export function channelMask(droppedBits: u32): u32 {
  return ((0xff << droppedBits) & 0xff) * 0x01010101;
}

@unmanaged
export class Histogram {
  shades: usize;
  count: u32;
  droppedBits: u32;
  /** A u16 for each hash: a shade's index plus one, or 0. */
  private slots: usize;

  static create(pixels: u32): Histogram {
    const histogram = create<Histogram>();
    histogram.shades = allocate(SHADE_BYTES * min(pixels, MOST_SHADES));
    histogram.slots = allocate(2 << SLOT_BITS);
    return histogram;
  }

  @inline at(index: u32): Shade {
    return changetype<Shade>(this.shades + SHADE_BYTES * index);
  }

  addRow(from: usize, width: usize): void {
    for (const end = from + width * 4; from < end;) {
      const start = from;
      const pixel = load<u32>(from);
      do from += 4;
      while (from < end && load<u32>(from) == pixel);
      const run = <u32>(from - start) >> 2;
      while (this.count == MOST_SHADES) this.coarsen();
      this.add(visibleColor(pixel), run, run);
    }
  }

  private coarsen(): void {
    const count = this.count;
    this.droppedBits++;
    this.count = 0;
    memory.fill(this.slots, 0, 2 << SLOT_BITS);
    for (let i: u32 = 0; i < count; i++) this.add(this.at(i).color, this.at(i).pixels, this.at(i).longestRun);
  }

  /** The transparent and the opaque never merge with the translucent. */
  @inline private keyOf(color: u32): u32 {
    const key = color & channelMask(this.droppedBits);
    return key | select<u32>(1, 0, this.droppedBits && (color == 0 || color >= 0xff000000));
  }

  @inline private add(color: u32, pixels: u32, run: u32): void {
    const key = this.keyOf(color);
    let hash = (key * 0x9e3779b1) >> (32 - SLOT_BITS);
    let index = <u32>load<u16>(this.slots + hash * 2);
    while (index && this.keyOf(this.at(index - 1).color) != key) {
      hash = (hash + 1) & ((1 << SLOT_BITS) - 1);
      index = load<u16>(this.slots + hash * 2);
    }
    const shade = this.at(index ? index - 1 : this.count++);
    if (!index) store<u16>(this.slots + hash * 2, this.count);
    if (!index || run > shade.longestRun) {
      shade.color = color;
      shade.longestRun = run;
    }
    shade.pixels = pixels + (index ? shade.pixels : 0);
  }
}
