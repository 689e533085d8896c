import { toSrgb } from "../image/icc/index.ts";
import { toCoarseRgba, toLayout } from "../image/layout.ts";
import type { Picture } from "../image/picture.ts";
import type { Size } from "../image/shape.ts";
import { type Adjustment, adjust } from "../ops/color/adjust.ts";
import { frame, hidesHalfChroma } from "../ops/geometry/frame.ts";
import { isResized, isWhole, shownSize, type View, wholeView } from "../ops/geometry/view.ts";
import type { Operation } from "../ops/operation.ts";
import { enforceSize } from "./input.ts";
import type { Lazy, Plan } from "./plan.ts";

interface Pending {
  /** The picture that the rest applies to. Without one, it is the decoder's. */
  readonly base?: Lazy<Picture>;
  readonly view: View;
  readonly adjustments: readonly Adjustment[];
  /** Whether a stage has added transparency. */
  readonly alpha: boolean;
  /** The stages that the time of the view and of the adjustments goes to. */
  readonly viewStage: number;
  readonly colorStage: number;
}

/**
 * A picture that is planned but not made yet: a base, then one view, then one pass of colour filters.
 * Stages join what is pending for as long as that gives the same result, and then it becomes the next base.
 */
export class Draft {
  readonly #plan: Plan;
  readonly #pending: Pending;
  #picture?: Lazy<Picture>;

  constructor(plan: Plan, pending: Pick<Pending, "view"> & Partial<Pending>) {
    this.#plan = plan;
    this.#pending = { adjustments: [], alpha: false, viewStage: 0, colorStage: 0, ...pending };
  }

  get size(): Size {
    return shownSize(this.#pending.view);
  }

  get addsAlpha(): boolean {
    return this.#pending.alpha;
  }

  /** Whether this is the decoder's picture as it is stored, pixel for pixel. */
  get isUntouched(): boolean {
    const { base, view, adjustments } = this.#pending;
    return !base && !adjustments.length && isWhole(view, this.#plan.input.source);
  }

  apply(operation: Operation<unknown>, options: unknown, stage: number): Draft {
    const { view, adjustments } = this.#pending;
    if (operation.adjustment) {
      return this.#with({ adjustments: [...adjustments, operation.adjustment(options)], colorStage: stage });
    }
    if (operation.filter) {
      const source = this.picture();
      const tools = { toRgba: (picture: Picture) => this.#toRgba(picture), decode: this.#plan.decode };
      const filtered = async () => operation.filter?.(await source(), options, tools) as Promise<Picture>;
      return this.#over(this.#plan.lazy(stage, filtered));
    }
    const draft = operation.resamples || view.finish ? this.shared() : this;
    const reframed = operation.reframe?.(draft.#pending.view, options) ?? view;
    enforceSize(this.#plan.limits, shownSize(reframed), this.#plan.input.frames, "The result would be");
    return draft.#with({ view: reframed, viewStage: stage, alpha: this.addsAlpha || !!reframed.finish?.alpha });
  }

  /** The same picture, from which several resizes can start without repeating any work. */
  shared(): Draft {
    const { view, adjustments } = this.#pending;
    return isResized(view) || view.finish || adjustments.length ? this.#over(this.picture()) : this;
  }

  /** Asks for the picture to be made. It is regular, and in the plan's working colour space. */
  picture(): Lazy<Picture> {
    this.#picture ??= this.#planPicture();
    return this.#picture;
  }

  #planPicture(): Lazy<Picture> {
    const plan = this.#plan;
    const { base, view, adjustments, viewStage, colorStage } = this.#pending;
    if (!base) plan.sourceViews.push(view);
    if (base && isResized(view) && !hidesHalfChroma(view)) plan.halfChroma = false;

    const framed = plan.lazy(viewStage, async () => {
      const resampled = frame(base ? await base() : plan.decoded, view, plan.halfChroma);
      const picture = base || plan.keepsProfile ? resampled : this.inSrgb(resampled);
      return view.finish?.apply(this.#toRgba(picture)) ?? picture;
    });
    if (!adjustments.length) return framed;
    return plan.lazy(colorStage, async () => adjust(this.#toRgba(await framed()), adjustments));
  }

  /** Converts a picture that is in the source's colour space. */
  inSrgb(picture: Picture): Picture {
    const { profile } = this.#plan.input;
    const converts = picture.shape.layout === "ycc420" && profile?.space === "rgb" && !profile.isSrgb;
    return toSrgb(converts ? this.#toRgba(picture) : picture, profile);
  }

  #toRgba(picture: Picture): Picture {
    return this.#plan.halfChroma ? toCoarseRgba(picture) : toLayout(picture, "rgba");
  }

  #with(changes: Partial<Pending>): Draft {
    return new Draft(this.#plan, { ...this.#pending, ...changes });
  }

  #over(base: Lazy<Picture>): Draft {
    return this.#with({ base, view: wholeView(this.size), adjustments: [] });
  }
}
