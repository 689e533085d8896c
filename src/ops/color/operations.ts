import { number, optional, type Rule } from "../../errors/rules.ts";
import type { Operation } from "../operation.ts";
import type { Adjustment } from "./adjust.ts";
import * as filters from "./filters.ts";

const operation = <T>(check: Rule<T>, adjustment: (amount: T) => Adjustment): Operation<T> => ({ check, adjustment });

const share = optional(number(0, 1));
/** A factor of 255 already takes every level to one end or the other. */
const factor = optional(number(0, 1000));

export const grayscale = operation(share, filters.grayscale);
export const sepia = operation(share, filters.sepia);
export const brightness = operation(factor, filters.brightness);
export const contrast = operation(factor, filters.contrast);
export const saturation = operation(factor, filters.saturation);
export const vibrance = operation(number(-1, 1), filters.vibrance);
