import { isUpright, type Orientation, orientSize, UPRIGHT, unorientRegion } from "../../image/orientation.ts";
import type { Picture } from "../../image/picture.ts";
import type { Resampling } from "../../image/resample/index.ts";
import { type Region, type Size, wholeOf } from "../../image/shape.ts";

/** A last step that needs the pixels themselves, after which the view takes no more geometry. */
export interface Finish {
  readonly size: Size;
  /** Whether it adds pixels that are not opaque. */
  readonly alpha: boolean;
  /** Gets `rgba`. */
  apply(picture: Picture): Picture;
}

/**
 * Any run of crops, turns and flips with at most one resize among them, as one resampling and then one orientation.
 * So a picture is turned when it is small, and its decoder can be told what will be used.
 */
export interface View extends Pick<Resampling, "region" | "bounds" | "size" | "kernel"> {
  readonly orientation: Orientation;
  readonly finish?: Finish;
}

export function wholeView({ width, height }: Size, orientation: Orientation = UPRIGHT): View {
  const size = { width, height };
  return { region: wholeOf(size), bounds: wholeOf(size), size, kernel: "area", orientation };
}

/** The size that the next stage sees. */
export const shownSize = (view: View): Size => view.finish?.size ?? orientSize(view.size, view.orientation);

export const isResized = (view: View): boolean => view.kernel !== "area";

/** Whether a view of a source of this size leaves every pixel where it is. */
export function isWhole(view: View, source: Size): boolean {
  const keepsSize = view.size.width === source.width && view.size.height === source.height;
  return keepsSize && !isResized(view) && !view.finish && isUpright(view.orientation);
}

/** Narrows a view to a region of what it shows, and gives that a size. */
export function select(view: View, shown: Region, size: Size): View {
  const { left, top, width, height } = unorientRegion(shown, shownSize(view), view.orientation);
  const x = view.region.width / view.size.width;
  const y = view.region.height / view.size.height;
  const region = {
    left: view.region.left + left * x,
    top: view.region.top + top * y,
    width: width * x,
    height: height * y,
  };
  return { ...view, region, size: orientSize(size, view.orientation) };
}
