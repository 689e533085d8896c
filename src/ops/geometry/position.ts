import { fields, number, oneOf, type Rule } from "../../errors/rules.ts";
import type { Size } from "../../image/shape.ts";

/** From 0 at the left or top to 1 at the right or bottom. */
export interface Point {
  x: number;
  y: number;
}

const PLACES = {
  center: { x: 0.5, y: 0.5 },
  top: { x: 0.5, y: 0 },
  right: { x: 1, y: 0.5 },
  bottom: { x: 0.5, y: 1 },
  left: { x: 0, y: 0.5 },
  "top-left": { x: 0, y: 0 },
  "top-right": { x: 1, y: 0 },
  "bottom-left": { x: 0, y: 1 },
  "bottom-right": { x: 1, y: 1 },
};

export type Position = keyof typeof PLACES | Point;

const checkPoint = fields<Point>({ x: number(0, 1), y: number(0, 1) });

/** A rule for a position, or one of some other words. Corners may be spelled as in CSS or sharp: "right top". */
export function positionOr<const Other extends string = never>(...others: Other[]): Rule<Position | NoInfer<Other>> {
  const checkName = oneOf([...(Object.keys(PLACES) as (keyof typeof PLACES)[]), ...others]);
  return (value, name) => {
    if (typeof value === "object") return checkPoint(value, name);
    if (typeof value !== "string") return checkName(value, name);
    const spelled = value.replace(/^(left|right)[ -](top|bottom)$/, "$2-$1").replace(" ", "-");
    return checkName(spelled.replace("centre", "center"), name);
  };
}

export const pointOf = (position: Position): Point => (typeof position === "string" ? PLACES[position] : position);

/** Where an inner rectangle goes in an outer one, as CSS's `object-position` places it. */
export function place(inner: Size, outer: Size, position: Position): { left: number; top: number } {
  const { x, y } = pointOf(position);
  return { left: (outer.width - inner.width) * x, top: (outer.height - inner.height) * y };
}
