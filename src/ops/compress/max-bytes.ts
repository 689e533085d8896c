// Meets `maxBytes`: quality falls first, and then the size. The picture is decoded and resized once, and qualities
// are tried on a sample of its strips, so that it is seldom encoded whole more than twice.
import type { Encoding } from "../../codecs/codec.ts";
import { PixmillError } from "../../errors/pixmill-error.ts";
import { toLayout } from "../../image/layout.ts";
import { type Picture, STRIP_ROWS } from "../../image/picture.ts";
import { resampleWhole } from "../../image/resample/index.ts";
import type { Size } from "../../image/shape.ts";
import { type Encoded, encode } from "./encode.ts";
import { type Playback, Recording } from "./recording.ts";
import { search, type Trial } from "./search.ts";
import type { Target } from "./target.ts";

/** A result that uses this much of the allowance is not worth another try. */
const ENOUGH = 0.87;
/** Estimates aim inside that, by about as much as they are off. */
const ESTIMATE_RANGE = { enough: 0.92, most: 0.96 };
/** An estimate up to this many allowances may yet turn out to fit. */
const DOUBT = 1.1;
/** A sample is this share of the strips, but never so few that it says little. */
const SAMPLE_SHARE = 1 / 12;
const LEAST_SAMPLE_STRIPS = 6;
/** Rules of thumb for a first guess: bytes double in about this many points of quality, and grow as side^1.7. */
const POINTS_TO_DOUBLE = 30;
const SIDE_EXPONENT = 1.7;

class Fitting {
  readonly #recording: Recording;
  readonly #target: Target;
  readonly #maxBytes: number;
  /** The largest whole encoding so far that fits, and the smallest that does not. */
  #best?: Encoded;
  #closest = Infinity;
  /** The length of each whole encoding so far. The search for a size may come back to the full one. */
  readonly #lengths = new Map<string, number>();

  constructor(recording: Recording, target: Target, maxBytes: number) {
    this.#recording = recording;
    this.#target = target;
    this.#maxBytes = maxBytes;
  }

  async run(): Promise<Encoded> {
    const { encoding, options, format } = this.#target;
    let floor: Partial<Encoding> = {};
    let bytes = encoding.lossless ? await this.#attempt(floor) : Infinity;
    if (!this.#best && format === "png" && !options.lossless && !encoding.palette) {
      floor = { palette: 256 };
      bytes = await this.#attempt(floor);
    } else if (!this.#best && format !== "png" && format !== "rgba" && !options.lossless) {
      const most = encoding.lossless ? (options.quality ?? 100) : encoding.quality;
      floor = { lossless: false, quality: Math.min(options.minQuality ?? 50, most) };
      bytes = await this.#lowerQuality(floor.quality as number, most);
    }
    if (!this.#best && options.shrink !== false) await this.#shrink(floor, bytes);
    return this.#best ?? this.#refuse();
  }

  /** Returns the bytes, measured or estimated, at the last quality tried: the least, unless one fitted. */
  async #lowerQuality(least: number, most: number): Promise<number> {
    const allowance = this.#maxBytes;
    const estimate = this.#estimator();
    const guess = (from: Trial, bytes: number) => from.setting + POINTS_TO_DOUBLE * Math.log2(bytes / from.bytes);
    let correction = 1;
    const bytesAt = async (quality: number) => correction * (await estimate(quality));

    for (let [low, high] = [least, most]; ;) {
      const top = { setting: high, bytes: await bytesAt(high) };
      const range = { enough: allowance * ESTIMATE_RANGE.enough, most: allowance * ESTIMATE_RANGE.most };
      // The quality that was asked for must be the result whenever it fits.
      const takesTop = top.bytes <= (high === most ? allowance * DOUBT : range.most);
      const { setting: quality, bytes: expected } = takesTop
        ? top
        : await search({ least: low, tooLarge: top, ...range, guess, bytesAt });
      const isHopeless = expected > allowance * DOUBT;
      if (isHopeless && (this.#best || this.#target.options.shrink !== false)) return expected;

      const bytes = await this.#attempt({ lossless: false, quality });
      correction *= bytes / expected;
      if (bytes > allowance) high = quality - 1;
      else low = quality + 1;
      if (low > high || (bytes <= allowance && bytes >= allowance * ENOUGH)) return bytes;
    }
  }

  #estimator(): (quality: number) => Promise<number> {
    const { height } = this.#recording.source.shape;
    const { exif, icc } = this.#target.encoding;
    const strips = Math.max(LEAST_SAMPLE_STRIPS, Math.round((height / STRIP_ROWS) * SAMPLE_SHARE));
    const sampled = strips * STRIP_ROWS < height;
    const known = new Map<number, number>();
    return async (quality) => {
      if (!known.has(quality)) {
        const playback = sampled ? this.#recording.playSample(strips) : this.#recording.play();
        const { bytes } = await this.#encode(playback, { lossless: false, quality, exif: undefined, icc: undefined });
        const metadata = (exif?.length ?? 0) + (icc?.length ?? 0);
        known.set(quality, (bytes.length * height) / playback.picture.shape.height + metadata);
      }
      return known.get(quality) as number;
    };
  }

  async #shrink(floor: Partial<Encoding>, bytes: number): Promise<void> {
    const { shape, workspace } = this.#recording.source;
    const longer = Math.max(shape.width, shape.height);
    const sideOf = (length: number, side: number) => Math.max(1, Math.round((length * side) / longer));
    const found = await search({
      least: 1,
      // The bytes may be an estimate, so the full size is still in the running.
      tooLarge: { setting: longer + 1, bytes },
      enough: this.#maxBytes * ENOUGH,
      most: this.#maxBytes,
      guess: (from, wanted) => from.setting * (wanted / from.bytes) ** (1 / SIDE_EXPONENT),
      bytesAt: (side) => this.#attempt(floor, { width: sideOf(shape.width, side), height: sideOf(shape.height, side) }),
    });
    const atFullSize = found.bytes * (longer / found.setting) ** SIDE_EXPONENT;
    if (found.setting < longer && atFullSize <= this.#maxBytes) await this.#attempt(floor);
    const { width, height } = this.#best ?? shape;
    if (width === shape.width && height === shape.height) return;
    workspace.warn(
      `The picture was shrunk from ${shape.width}x${shape.height} to ${width}x${height}, to meet maxBytes.`,
    );
  }

  /** Encodes the whole picture, keeps the file if it fits, and returns its length. Later tries aim higher. */
  async #attempt(changes: Partial<Encoding>, size?: Size): Promise<number> {
    const { width, height } = size ?? this.#recording.source.shape;
    const key = JSON.stringify([changes, width, height]);
    const known = this.#lengths.get(key);
    if (known !== undefined) return known;
    const encoded = await this.#encode(this.#recording.play(), changes, size);
    const { length } = encoded.bytes;
    this.#lengths.set(key, length);
    if (length <= this.#maxBytes) this.#best = encoded;
    else this.#closest = Math.min(this.#closest, length);
    return length;
  }

  #encode({ picture, run }: Playback, changes: Partial<Encoding>, size?: Size): Promise<Encoded> {
    const target = { ...this.#target, encoding: { ...this.#target.encoding, ...changes } };
    return picture.workspace.arena.borrow(async () => {
      const finish = encode(size ? resampleWhole(picture, size, "lanczos3") : picture, target);
      await run();
      return finish();
    });
  }

  #refuse(): never {
    const way = this.#target.options.shrink === false ? "Raise it, lower minQuality or allow shrink." : "Raise it.";
    const smallest = `The smallest ${this.#target.format} that could be made is ${this.#closest} bytes`;
    throw new PixmillError("too-large", `${smallest}, and maxBytes is ${this.#maxBytes}. ${way}`);
  }
}

/** Like `encode`, but the function that it returns takes the most bytes that the file may have. */
export function encodeWithin(picture: Picture, target: Target): (maxBytes: number) => Promise<Encoded> {
  const recording = new Recording(toLayout(picture, target.encoder.layout(picture.shape, target.encoding)));
  return (maxBytes) => new Fitting(recording, target, maxBytes).run();
}
