// What a case asks to be done with its picture.
import { photo } from "../test/support/pictures.ts";
import type { Dice } from "./dice.ts";

const LOGO = photo(9, 7, { alpha: true });
const POSITIONS = ["center", "top", "left", "right", "bottom", { x: 0.3, y: 1 }];

const maybe = <T>(dice: Dice, odds: number, value: T) => (dice.chance(odds) ? value : undefined);

function resize(dice: Dice) {
  const [width, height] = [1 + dice.small(90), 1 + dice.small(90)];
  const options = {
    ...dice.pick([{ width }, { height }, { width, height }, { width, height }]),
    fit: dice.pick(["inside", "cover", "contain", "fill", "outside"]),
    position: dice.pick([...POSITIONS, "attention"]),
    kernel: dice.pick(["lanczos3", "mitchell", "linear", "nearest"]),
    enlarge: dice.chance(0.2),
  };
  return { name: "resize", options };
}

function crop(dice: Dice) {
  const [left, top, width, height] = dice.times(4, () => dice.small(20));
  return { name: "crop", options: { left, top, width: width + 1, height: height + 1 } };
}

function convolve(dice: Dice) {
  const [width, height] = dice.times(2, () => 1 + dice.small(9));
  return { width, height, kernel: dice.times(width * height, () => dice.below(7) - 2), scale: width * height };
}

function overlay(dice: Dice) {
  const [position, margin, tile] = [dice.pick(POSITIONS), dice.small(50), dice.chance(0.3)];
  return {
    image: LOGO,
    position,
    margin,
    tile,
    opacity: maybe(dice, 0.3, 0.5),
    scale: maybe(dice, 0.4, 0.001 + dice.fraction() * 0.99),
  };
}

export function anyStage(dice: Dice) {
  return dice.oneOf<{ name: string; options?: unknown }>(
    () => resize(dice),
    () => resize(dice),
    () => crop(dice),
    () => ({ name: "rotate", options: dice.pick([90, 180, 270]) }),
    () => ({ name: "flip", options: dice.pick(["horizontal", "vertical"]) }),
    () => ({ name: dice.pick(["grayscale", "sepia", "vibrance"]), options: dice.fraction() }),
    () => ({ name: dice.pick(["brightness", "contrast", "saturation"]), options: dice.small(10_000) / 10 }),
    () => ({ name: "blur", options: dice.small(100_000) / 10 }),
    () => ({ name: "sharpen", options: { sigma: 0.3 + dice.small(990) / 10, amount: dice.small(100) } }),
    () => ({ name: "convolve", options: convolve(dice) }),
    () => ({ name: "overlay", options: overlay(dice) }),
  );
}

export function anyEncoding(dice: Dice) {
  const quality = 1 + dice.below(100);
  const format = dice.oneOf<object>(
    () => ({ format: "jpeg", quality, progressive: dice.chance(0.3), subsampling: dice.pick(["4:2:0", "4:4:4"]) }),
    () => ({ format: "png", palette: maybe(dice, 0.3, 2 + dice.below(255)) }),
    () => ({ format: "webp", lossless: false, quality }),
    () => ({ format: "webp", lossless: true }),
    () => ({}),
  );
  const options = {
    ...format,
    effort: maybe(dice, 0.4, dice.below(11)),
    maxBytes: maybe(dice, 0.03, 100 + dice.small(3000)),
    keep: maybe(dice, 0.3, ["copyright", "date", "camera", "gps", "profile"]),
  };
  return { name: "compress", options };
}

export const BARE = { name: "compress", options: { format: "rgba" } };

/** For a damaged file. Most are cheap, since it is the decoder that is on trial. */
export function stepsForFile(dice: Dice) {
  const steps = [];
  if (dice.chance(0.1)) steps.push(crop(dice));
  if (dice.chance(0.3)) steps.push(resize(dice));
  if (dice.chance(0.03)) steps.push(anyStage(dice));
  steps.push(dice.chance(0.12) ? anyEncoding(dice) : BARE);
  if (dice.chance(0.005)) steps.push({ name: "tag" });
  return steps;
}
