import { PixmillError } from "../../errors/pixmill-error.ts";
import { fields, integer } from "../../errors/rules.ts";
import type { Region } from "../../image/shape.ts";
import type { Operation } from "../operation.ts";
import { isResized, select, shownSize } from "./view.ts";

export const crop: Operation<Region> = {
  check: fields<Region>({ left: integer(0), top: integer(0), width: integer(1), height: integer(1) }),
  reframe(view, region) {
    const { left, top, width, height } = region;
    const shown = shownSize(view);
    if (left + width > shown.width || top + height > shown.height) {
      const asked = `crop asks for ${width}x${height} pixels at left ${left}, top ${top}`;
      throw new PixmillError("invalid-option", `${asked}, but the picture is only ${shown.width}x${shown.height}.`);
    }
    const cropped = select(view, region, region);
    // What was cropped away must not bleed into a later resize.
    return isResized(view) ? cropped : { ...cropped, bounds: cropped.region };
  },
};
