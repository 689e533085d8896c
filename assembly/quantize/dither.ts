// Maps pixels to a palette by Floyd and Steinberg's error diffusion, along each row in turn from either end.
import { addColor, colorSetColors, colorSetSize, createColorSet, hasColor, MOST_COLORS } from "../color/color-set";
import { allocate, create } from "../memory";
import { channelMask, visibleColor } from "./histogram";
import { createPositions, nearestIndex, positionOf, premultiply, setPosition } from "./space";

const CACHE_BITS: u32 = 15;
const ALPHA: u32 = 0xff000000;
/** Four 16-bit channels, in sixteenths. */
const ERROR_BYTES: usize = 8;

// @inline
function toWords(color: u32): v128 {
  return i16x8.extend_low_i8x16_u(i32x4.splat(color));
}

@unmanaged
export class Dither {
  private palette: usize;
  private premultiplied: usize;
  private positions: usize;
  /** For each hash, a key and then its nearest index plus one. */
  private cache: usize;
  private keyMask: u32;
  /** What the last row passed down to each pixel of this one. */
  private errors: usize;
  private width: usize;
  private backwards: bool;

  static create(width: usize): Dither {
    const dither = create<Dither>();
    dither.palette = createColorSet();
    dither.premultiplied = allocate(MOST_COLORS * 4);
    dither.positions = createPositions();
    dither.cache = allocate(8 << CACHE_BITS);
    dither.errors = allocate(width * ERROR_BYTES);
    dither.width = width;
    return dither;
  }

  /** Colours that differ only in so many low bits share one search. Their error is diffused like any other. */
  setPrecision(droppedBits: u32): void {
    this.keyMask = channelMask(droppedBits) | ALPHA;
  }

  addToPalette(color: u32): void {
    if (hasColor(this.palette, color)) return;
    const index = addColor(this.palette, color);
    store<u32>(this.premultiplied + index * 4, premultiply(color));
    setPosition(this.positions, index, positionOf(premultiply(color)));
  }

  /** Changes a row in place. A pixel that is in the palette stays as it is, and takes up any error. */
  mapRow(row: usize): void {
    const colors = colorSetColors(this.palette);
    const step: isize = this.backwards ? -1 : 1;
    let x: usize = this.backwards ? this.width - 1 : 0;
    this.backwards = !this.backwards;
    const zero = i32x4.splat(0);
    let ahead = zero;
    let below = zero;
    let belowBehind = zero;
    for (let left = this.width; left; left--, x += step) {
      const pixel = visibleColor(load<u32>(row + x * 4));
      const inherited = this.errors + x * ERROR_BYTES;
      let error = zero;
      if (hasColor(this.palette, pixel)) {
        store<u32>(row + x * 4, pixel);
      } else {
        const owed = i16x8.shr_s(i16x8.add(i16x8.add(v128.load64_zero(inherited), i16x8.splat(8)), ahead), 4);
        const words = i16x8.add(toWords(pixel >= ALPHA ? pixel : premultiply(pixel)), owed);
        const color = <u32>i32x4.extract_lane(i8x16.narrow_i16x8_u(words, words), 0);
        const wanted =
          pixel >= ALPHA ? color | ALPHA : (color & ~ALPHA) | (min<u32>(max<u32>(color >> 24, 1), 254) << 24);
        const index = this.nearest(wanted);
        store<u32>(row + x * 4, load<u32>(colors + index * 4));
        error = i16x8.sub(toWords(wanted), toWords(load<u32>(this.premultiplied + index * 4)));
      }
      // Of 16 parts: 5 ahead, and 2, 4 and 1 below. Dropping the rest keeps streaks short, and the file smaller.
      const twice = i16x8.add(error, error);
      const fourTimes = i16x8.add(twice, twice);
      v128.store64_lane(inherited - step * ERROR_BYTES, i16x8.add(belowBehind, twice), 0);
      belowBehind = i16x8.add(below, fourTimes);
      below = error;
      ahead = i16x8.add(fourTimes, error);
    }
    v128.store64_lane(this.errors + (x - step) * ERROR_BYTES, belowBehind, 0);
  }

  @inline private nearest(color: u32): u32 {
    const key = color & this.keyMask;
    const slot = this.cache + (((key * 0x9e3779b1) >> (32 - CACHE_BITS)) << 3);
    if (load<u32>(slot) != key || !load<u32>(slot, 4)) {
      const middle = key | ((~this.keyMask >> 1) & ~this.keyMask);
      store<u32>(slot, key);
      store<u32>(slot, nearestIndex(this.positions, colorSetSize(this.palette), positionOf(middle)) + 1, 4);
    }
    return load<u32>(slot, 4) - 1;
  }
}
