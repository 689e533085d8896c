import { oneOf, rule } from "../../errors/rules.ts";
import { compose, MIRRORED_X, MIRRORED_Y, type Orientation, TURNS } from "../../image/orientation.ts";
import type { Operation } from "../operation.ts";
import type { View } from "./view.ts";

export type FlipDirection = "horizontal" | "vertical";

const turn = (view: View, by: Orientation): View => ({ ...view, orientation: compose(view.orientation, by) });

export const rotate: Operation<number> = {
  check: rule("a multiple of 90", (degrees) => Number.isSafeInteger(degrees) && (degrees as number) % 90 === 0),
  reframe: (view, degrees) => turn(view, TURNS[(((degrees / 90) % 4) + 4) % 4]),
};

export const flip: Operation<FlipDirection> = {
  check: oneOf(["horizontal", "vertical"]),
  reframe: (view, direction) => turn(view, direction === "horizontal" ? MIRRORED_X : MIRRORED_Y),
};
