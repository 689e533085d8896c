import { PixmillError } from "../../errors/pixmill-error.ts";
import { boolean, integer, oneOf, options } from "../../errors/rules.ts";
import type { Picture } from "../../image/picture.ts";
import { type Region, type Size, wholeOf } from "../../image/shape.ts";
import { type Color, checkColor, isTranslucent } from "../background.ts";
import type { Operation } from "../operation.ts";
import { cropToSubject } from "./attention.ts";
import { pad } from "./pad.ts";
import { type Position, place, positionOr } from "./position.ts";
import { select, shownSize, type View } from "./view.ts";

export interface ResizeOptions {
  width?: number;
  height?: number;
  /** How the picture meets a box of both `width` and `height`. The default is `inside`. */
  fit?: "inside" | "cover" | "contain" | "fill" | "outside";
  /** What `cover` keeps, and where `contain` puts the picture. The default is `center`; `attention` finds the subject. */
  position?: Position | "attention";
  kernel?: "lanczos3" | "mitchell" | "linear" | "nearest";
  /** Whether a small picture may be made larger. The default is false. */
  enlarge?: boolean;
  /** What `contain` pads with. The default is transparent. */
  background?: Color;
}

const checkOptions = options<ResizeOptions>({
  width: integer(1),
  height: integer(1),
  fit: oneOf(["inside", "cover", "contain", "fill", "outside"]),
  position: positionOr("attention"),
  kernel: oneOf(["lanczos3", "mitchell", "linear", "nearest"]),
  enlarge: boolean,
  background: checkColor,
});

const pixels = (length: number) => Math.max(1, Math.round(length));

const scaled = ({ width, height }: Size, x: number, y = x): Size => ({
  width: pixels(width * x),
  height: pixels(height * y),
});

export const resize: Operation<ResizeOptions> = {
  resamples: true,
  check(value, name) {
    const checked = checkOptions(value, name);
    if (checked.width || checked.height) return checked;
    throw new PixmillError("invalid-option", `${name} needs a width, a height or both.`);
  },
  reframe(view, settings) {
    const { width, height, fit = "inside", kernel = "lanczos3" } = settings;
    const position = settings.position === "attention" ? "center" : (settings.position ?? "center");
    const shown = shownSize(view);
    const limit = (scale: number) => (settings.enlarge ? scale : Math.min(scale, 1));
    const show = (size: Size, region: Region = wholeOf(shown)): View => {
      if (size.width === region.width && size.height === region.height) {
        return select(view, { ...region, left: Math.floor(region.left), top: Math.floor(region.top) }, size);
      }
      return { ...select(view, region, size), kernel };
    };

    /** Both axes shrink alike, so the side that was rounded gains or loses its fraction of a pixel at the edges. */
    const showAt = (scale: number): View => {
      const size = scaled(shown, scale);
      if (scale >= 1 || Math.min(size.width, size.height) === 1) return show(size);
      const kept = { width: size.width / scale, height: size.height / scale };
      return show(size, { ...kept, left: (shown.width - kept.width) / 2, top: (shown.height - kept.height) / 2 });
    };

    const [x, y] = [(width ?? Infinity) / shown.width, (height ?? Infinity) / shown.height];
    const inside = showAt(limit(Math.min(x, y)));
    if (!width || !height || fit === "inside") return inside;
    if (fit === "fill") return show(scaled(shown, limit(x), limit(y)));
    const covering = Math.max(x, y);
    if (fit === "outside") return showAt(limit(covering));

    const box = { width, height };
    if (fit === "cover") {
      // A source too small to fill the box gives the largest part of itself that has the box's shape.
      const size = scaled(box, limit(covering) / covering);
      if (settings.position === "attention") {
        const finish = { size, alpha: false, apply: (picture: Picture) => cropToSubject(picture, size) };
        return { ...show(scaled(shown, limit(covering))), finish };
      }
      const kept = limit(covering) === 1 ? size : { width: width / covering, height: height / covering };
      return show(size, { ...kept, ...place(kept, shown, position) });
    }
    const fitted = shownSize(inside);
    if (fitted.width === width && fitted.height === height) return inside;
    const { background = "transparent" } = settings;
    const alpha = isTranslucent(background);
    return {
      ...inside,
      finish: { size: box, alpha, apply: (picture) => pad(picture, box, position, background) },
    };
  },
};
