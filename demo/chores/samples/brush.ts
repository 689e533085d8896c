// The strokes that the samples are made of. Lengths are in units, of which a picture is `width` across.

/** A height for each `x`. */
export type Curve = (x: number) => number;

const OCTAVES = 8;
const LATTICE = 256;
const GRAIN_TILE = 509;

export class Brush {
  readonly context: OffscreenCanvasRenderingContext2D;
  readonly width: number;
  readonly height: number;
  #state: number;

  constructor(canvas: OffscreenCanvas, pixelsPerUnit: number, seed: number) {
    this.context = canvas.getContext("2d", { willReadFrequently: true }) as OffscreenCanvasRenderingContext2D;
    this.context.scale(pixelsPerUnit, pixelsPerUnit);
    this.width = canvas.width / pixelsPerUnit;
    this.height = canvas.height / pixelsPerUnit;
    this.#state = seed;
  }

  /** Seeded, so that a sample is the same at every visit and at every size. */
  random(from = 0, to = 1): number {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return from + ((to - from) * this.#state) / 2 ** 32;
  }

  /** Noise at many scales. `roughness` is how much of each scale the next finer one keeps. */
  ridge(level: number, relief: number, wavelength: number, roughness = 0.48): Curve {
    const heights = Array.from({ length: LATTICE }, () => this.random(-1, 1));
    const noise = (at: number) => {
      const [cell, part] = [Math.floor(at), at % 1];
      const blend = part * part * (3 - 2 * part);
      return heights[cell % LATTICE] * (1 - blend) + heights[(cell + 1) % LATTICE] * blend;
    };
    return (x) => {
      let y = level;
      for (let octave = 0; octave < OCTAVES; octave++) {
        y += relief * roughness ** octave * noise((x / wavelength) * 2.1 ** octave + 17.3 * (octave + 1));
      }
      return y;
    };
  }

  /** Evenly spaced colours, from `top` down to `bottom`. */
  gradient(top: number, bottom: number, colors: string[]): CanvasGradient {
    return spread(this.context.createLinearGradient(0, top, 0, bottom), colors);
  }

  wash(top: number, bottom: number, colors: string[]): void {
    this.context.fillStyle = this.gradient(top, bottom, colors);
    this.context.fillRect(0, top, this.width, bottom - top);
  }

  disc(x: number, y: number, radius: number, fill: string | CanvasGradient): void {
    this.context.fillStyle = fill;
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.context.fill();
  }

  /** A disc that fades out from `color`, which is "#rrggbb". `flatness` squeezes it into a cloud. */
  glow(x: number, y: number, radius: number, color: string, strength = 1, flatness = 1): void {
    const stops = [1, 0.62, 0.33, 0.14, 0.04, 0].map((fade) => faded(color, fade * strength));
    this.context.save();
    this.context.transform(1, 0, 0, 1 / flatness, x, y);
    this.disc(0, 0, radius, spread(this.context.createRadialGradient(0, 0, 0, 0, 0, radius), stops));
    this.context.restore();
  }

  /** Fills what lies between a curve and `floor`. */
  land(curve: Curve, fill: string | CanvasGradient, floor = this.height): void {
    const { context } = this;
    context.beginPath();
    for (let x = 0; x <= this.width; x++) context.lineTo(x, curve(x));
    context.lineTo(this.width, floor);
    context.lineTo(0, floor);
    context.fillStyle = fill;
    context.fill();
  }

  pine(x: number, ground: number, height: number): void {
    const { context } = this;
    const tiers = Math.round(4 + height / 7);
    context.beginPath();
    for (const side of [-1, 1]) {
      context.moveTo(x, ground - height);
      for (let tier = 1; tier <= tiers; tier++) {
        const depth = (height * tier) / tiers;
        const reach = side * depth * this.random(0.15, 0.27);
        context.lineTo(x + reach, ground - height + depth);
        context.lineTo(x + reach * 0.35, ground - height + depth * 0.99);
      }
      context.lineTo(x, ground + height / 8);
    }
    context.fill();
  }

  /** Pines along a curve. `heightAt` may give 0 for a clearing. */
  forest(curve: Curve, fill: string | CanvasGradient, heightAt: Curve): void {
    this.context.fillStyle = fill;
    for (let x = 0; x < this.width; x += Math.max(heightAt(x), 8) * this.random(0.08, 0.3)) {
      if (heightAt(x) > 0) this.pine(x, curve(x) + 3, heightAt(x) * this.random(0.55, 1.1));
    }
  }

  stars(count: number, bottom: number): void {
    for (let i = 0; i < count; i++) {
      const y = this.random(0, bottom);
      const color = faded("#ffffff", this.random(0.2, 1) * (1 - y / bottom));
      this.disc(this.random(0, this.width), y, 0.4 + this.random() ** 8 * 1.4, color);
    }
  }

  /** Mirrors all that is above `shore` in rippled water. */
  reflect(shore: number, tint: string[]): void {
    const { context, width, height } = this;
    const above = context.canvas.transferToImageBitmap();
    const pixels = above.width / width;
    const ripple = this.ridge(0, 1, 5);
    context.drawImage(above, 0, 0, width, height);
    for (let depth = 0; depth < height - shore; depth += 0.5) {
      const shift = ripple(depth) * (1 + depth / 22);
      const row = Math.round((shore - depth - 1) * pixels);
      context.drawImage(above, 0, row, above.width, 1, shift - depth / 10, shore + depth, width + depth / 5, 1);
    }
    this.wash(shore, height, tint);
  }

  /** A camera's noise, without which the samples would compress far better than any photo. */
  grain(): void {
    const tile = new OffscreenCanvas(GRAIN_TILE, GRAIN_TILE);
    const specks = new ImageData(GRAIN_TILE, GRAIN_TILE);
    for (let i = 0; i < specks.data.length; i += 4) {
      specks.data.fill(this.random() < 0.5 ? 0 : 255, i, i + 3);
      specks.data[i + 3] = this.random(0, 10);
    }
    tile.getContext("2d")?.putImageData(specks, 0, 0);
    this.context.resetTransform();
    this.context.fillStyle = this.context.createPattern(tile, "repeat") as CanvasPattern;
    this.context.fillRect(0, 0, this.context.canvas.width, this.context.canvas.height);
  }
}

export function faded(color: string, alpha: number): string {
  const level = Math.round(alpha * 255);
  return color + level.toString(16).padStart(2, "0");
}

export function spread(gradient: CanvasGradient, colors: string[]): CanvasGradient {
  for (const [i, color] of colors.entries()) gradient.addColorStop(i / (colors.length - 1), color);
  return gradient;
}
