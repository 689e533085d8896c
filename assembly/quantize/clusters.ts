// Groups shades into a palette: splits the most varied group until there are enough, then refines them by k-means.
import { MOST_COLORS } from "../color/color-set";
import { allocate, create } from "../memory";
import { Histogram, SHADE_BYTES, Shade } from "./histogram";
import {
  colorAt,
  createPositions,
  nearestIndex,
  OPAQUE_ABOVE,
  positionOf,
  premultiply,
  setPosition,
  TRANSPARENT_BELOW,
} from "./space";

const ALPHA_AXIS: u32 = 3;
/** A colour with a run this long belongs to a flat area. */
const FLAT_RUN: u32 = 8;

@unmanaged
class Cluster {
  center: v128;
  /** While splitting, the weighted squared error along each axis. While refining, the weighted sum of offsets. */
  sums: v128;
  weight: f32;
  error: f32;
  /** Its shades, while splitting. */
  first: u32;
  end: u32;
  /** The heaviest shade of a flat area in it, if any. */
  flat: usize;
}

// @inline
function lane(vector: usize, axis: u32): f32 {
  return load<f32>(vector + axis * 4);
}

// @inline
function swap(a: usize, b: usize): void {
  for (let i: usize = 0; i < SHADE_BYTES; i += 16) {
    const held = v128.load(a + i);
    v128.store(a + i, v128.load(b + i));
    v128.store(b + i, held);
  }
}

@unmanaged
export class Clusters {
  count: u32;
  private histogram: Histogram;
  private list: usize;
  private positions: usize;

  static create(histogram: Histogram): Clusters {
    const clusters = create<Clusters>();
    clusters.histogram = histogram;
    clusters.list = allocate(offsetof<Cluster>() * MOST_COLORS);
    clusters.positions = createPositions();
    return clusters;
  }

  /** Makes up to `most`, which is at least 2. */
  divide(most: u32): void {
    const histogram = this.histogram;
    for (let i: u32 = 0; i < histogram.count; i++) {
      const shade = histogram.at(i);
      const pixels = <f32>shade.pixels;
      shade.position = positionOf(premultiply(shade.color));
      // A little less than in proportion, so that a small thing of its own colour keeps it.
      shade.weight = pixels / sqrt(sqrt(sqrt(pixels)));
    }
    this.measure(this.at(this.count++), 0, histogram.count);
    this.split(this.at(0), ALPHA_AXIS, TRANSPARENT_BELOW);
    if (this.count < most) this.split(this.at(this.count - 1), ALPHA_AXIS, OPAQUE_ABOVE);

    while (this.count < most) {
      let worst = this.at(0);
      for (let i: u32 = 1; i < this.count; i++) if (this.at(i).error > worst.error) worst = this.at(i);
      if (worst.error == 0) return;
      const sums = changetype<usize>(worst) + offsetof<Cluster>("sums");
      let axis: u32 = 0;
      for (let other: u32 = 1; other < 4; other++) if (lane(sums, other) > lane(sums, axis)) axis = other;
      if (!this.split(worst, axis, lane(changetype<usize>(worst), axis))) worst.error = 0;
    }
  }

  /** Moves each centre to the mean of the shades that are nearest to it. */
  refine(): void {
    const histogram = this.histogram;
    for (let i: u32 = 0; i < this.count; i++) {
      const cluster = this.at(i);
      setPosition(this.positions, i, cluster.center);
      cluster.sums = f32x4.splat(0);
      cluster.weight = 0;
      cluster.flat = 0;
    }
    for (let i: u32 = 0; i < histogram.count; i++) {
      const shade = histogram.at(i);
      const cluster = this.at(nearestIndex(this.positions, this.count, shade.position));
      const offset = f32x4.sub(shade.position, cluster.center);
      cluster.sums = f32x4.add(cluster.sums, f32x4.mul(offset, f32x4.splat(shade.weight)));
      cluster.weight += shade.weight;
      const isHeavier = !cluster.flat || shade.weight > changetype<Shade>(cluster.flat).weight;
      if (shade.longestRun >= FLAT_RUN && isHeavier) cluster.flat = changetype<usize>(shade);
    }
    for (let i: u32 = 0; i < this.count; i++) {
      const cluster = this.at(i);
      if (cluster.weight)
        cluster.center = f32x4.add(cluster.center, f32x4.div(cluster.sums, f32x4.splat(cluster.weight)));
    }
  }

  /** After `refine`. A flat area that makes up much of a cluster keeps its very colour, and so needs no dithering. */
  colorOf(index: u32): u32 {
    const cluster = this.at(index);
    const flat = changetype<Shade>(cluster.flat);
    return cluster.flat && flat.weight * 3 > cluster.weight ? flat.color : colorAt(cluster.center);
  }

  @inline private at(index: u32): Cluster {
    return changetype<Cluster>(this.list + offsetof<Cluster>() * index);
  }

  private measure(cluster: Cluster, first: u32, end: u32): void {
    const histogram = this.histogram;
    let sums = f32x4.splat(0);
    let squares = sums;
    let weight: f32 = 0;
    for (let i = first; i < end; i++) {
      const shade = histogram.at(i);
      sums = f32x4.add(sums, f32x4.mul(shade.position, f32x4.splat(shade.weight)));
      weight += shade.weight;
    }
    const center = f32x4.div(sums, f32x4.splat(weight));
    for (let i = first; i < end; i++) {
      const shade = histogram.at(i);
      const offset = f32x4.sub(shade.position, center);
      squares = f32x4.add(squares, f32x4.mul(f32x4.mul(offset, offset), f32x4.splat(shade.weight)));
    }
    cluster.center = center;
    cluster.sums = squares;
    cluster.first = first;
    cluster.end = end;
    squares = f32x4.add(squares, f32x4.shuffle(squares, squares, 2, 3, 0, 1));
    cluster.error = f32x4.extract_lane(squares, 0) + f32x4.extract_lane(squares, 1);
  }

  /** Makes a new cluster of the shades above `bound`, unless that is all of them or none. */
  private split(cluster: Cluster, axis: u32, bound: f32): bool {
    const histogram = this.histogram;
    const end = cluster.end;
    let middle = cluster.first;
    for (let i = middle; i < end; i++) {
      const shade = changetype<usize>(histogram.at(i));
      if (lane(shade, axis) <= bound) swap(shade, changetype<usize>(histogram.at(middle++)));
    }
    if (middle == cluster.first || middle == end) return false;
    this.measure(this.at(this.count++), middle, end);
    this.measure(cluster, cluster.first, middle);
    return true;
  }
}
