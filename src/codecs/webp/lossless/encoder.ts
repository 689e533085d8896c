// No one set of transforms suits photos, screenshots and drawings. Each likely one is tried on a sample of the rows.
import { MIN_TILE_BITS } from "../../../../assembly/codecs/webp/lossless/constants.ts";
import { STRIP_ROWS } from "../../../image/picture.ts";
import type { Size } from "../../../image/shape.ts";
import type { Workspace } from "../../../image/workspace.ts";
import { type Effort, effortFor, QUICK_TRIAL } from "./efforts.ts";
import { packingFor } from "./geometry.ts";
import { allocateRoom, type Image, type Room, Stream } from "./stream.ts";
import { applyColorTransform, applyPalette, applyPredictors, findColors, subtractGreen } from "./transforms.ts";

interface Recipe {
  /** The set of colours to index. Without one, green is subtracted. */
  readonly colors?: number;
  readonly predicts: boolean;
  readonly cacheBits: number;
  /** The predictors' tiles, if not the effort's. */
  readonly tileBits?: number;
}

const PHOTO: Recipe = { predicts: true, cacheBits: 0 };
/** For photos whose residuals repeat, as when their levels have been stretched. */
const CACHED_PHOTO: Recipe = { predicts: true, cacheBits: 8 };
const SCREENSHOT: Recipe = { predicts: false, cacheBits: 10 };
/** A small picture is sampled more densely, down to one strip in this many. */
const DENSEST_SAMPLING = 4;
const AMPLE_SAMPLE = 2 ** 15;
/** A recipe that needs few bits without predictors lives on copies, and a sample hides many of them. */
const FEW_BITS_A_PIXEL = 3;
const UNSEEN_COPIES = 0.85;

export class LosslessEncoder {
  /** Where the image is put, as ARGB with no gap between rows. Encoding overwrites it. */
  readonly pixels: number;
  readonly #workspace: Workspace;
  readonly #size: Size;
  readonly #room: Room;
  readonly #effort: Effort;

  constructor(workspace: Workspace, size: Size, effort: number) {
    this.pixels = workspace.arena.allocate(size.width * size.height * 4);
    this.#workspace = workspace;
    this.#size = size;
    this.#room = allocateRoom(workspace, size);
    this.#effort = effortFor(effort, size);
  }

  /** Returns the stream that follows the header. */
  async encode(): Promise<Uint8Array> {
    const image = { ...this.#size, pixels: this.pixels };
    const recipes = await this.#recipesFor(image);
    const finer = recipes
      .filter(({ predicts }) => predicts && this.#effort.triesFinestTiles)
      .map((recipe) => ({ ...recipe, tileBits: MIN_TILE_BITS }));
    const recipe = await this.#choose(image, [...recipes, ...finer], this.#effort);
    return this.#write(image, recipe, this.#effort);
  }

  async #recipesFor(image: Image): Promise<Recipe[]> {
    const colors = await findColors(this.#workspace, image);
    if (!colors) return [PHOTO, CACHED_PHOTO, SCREENSHOT];
    const indexed = { colors, predicts: false, cacheBits: 0 };
    const isPacked = packingFor(this.#workspace.kernels.colorSetSize(colors)) > 0;
    return isPacked ? [indexed] : [indexed, { ...indexed, predicts: true }];
  }

  async #choose(image: Image, recipes: Recipe[], effort: Effort): Promise<Recipe> {
    if (recipes.length === 1) return recipes[0];
    const { arena } = this.#workspace;
    const sampling = Math.min(effort.sampling, Math.max(DENSEST_SAMPLING, (image.width * image.height) / AMPLE_SAMPLE));
    const isQuick = sampling > 2;
    const sizes: number[] = [];
    for (const recipe of recipes) {
      await arena.borrow(async () => {
        const sample = this.#sample(image, sampling);
        const { length } = await this.#write(sample, recipe, isQuick ? { ...effort, ...QUICK_TRIAL } : effort);
        const livesOnCopies = !recipe.predicts && length * 8 < sample.width * sample.height * FEW_BITS_A_PIXEL;
        sizes.push(isQuick && livesOnCopies ? length * UNSEEN_COPIES : length);
      });
    }
    return recipes[sizes.indexOf(Math.min(...sizes))];
  }

  /** A copy of evenly spaced strips. */
  #sample({ width, height, pixels }: Image, sampling: number): Image {
    const { arena, kernels } = this.#workspace;
    const rows = Math.min(STRIP_ROWS, height);
    const strips = Math.max(1, Math.floor(height / rows / sampling));
    const bytes = rows * width * 4;
    const sample = arena.allocate(strips * bytes);
    for (let strip = 0; strip < strips; strip++) {
      const top = Math.floor(((strip + 0.5) * height) / strips - rows / 2);
      kernels.copyRows(sample + strip * bytes, 0, pixels + top * width * 4, 0, bytes, 1);
    }
    return { width, height: strips * rows, pixels: sample };
  }

  async #write(source: Image, recipe: Recipe, effort: Effort): Promise<Uint8Array> {
    const { colors, predicts, cacheBits, tileBits = effort.tileBits } = recipe;
    const stream = new Stream(this.#workspace, source);
    let image = source;
    let room = this.#room;
    if (colors) image = await applyPalette(stream, image, colors, room.greens);
    else await subtractGreen(stream, image);
    if (predicts) {
      // The residuals and the tokens' values swap places.
      await applyPredictors(stream, image, room.values, { ...effort, tileBits });
      image = { ...image, pixels: room.values };
      room = { ...room, values: source.pixels };
      if (!colors) await applyColorTransform(stream, image, effort);
    }
    // No more transforms.
    stream.write(0, 1);
    await stream.writeMainImage(image, room, { ...effort, cacheBits });
    return stream.finish();
  }
}
