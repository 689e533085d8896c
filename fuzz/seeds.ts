// Pictures for sharp to encode, as the files that mutation starts from.
import { fromRgba, paint, photo } from "../test/support/pictures.ts";
import type { Dice } from "./dice.ts";

export const noisy = (dice: Dice, width: number, height: number) => ({
  data: dice.noise(width * height * 4),
  width,
  height,
});

function drawing(dice: Dice, width: number, height: number) {
  const colors = dice.times(1 + dice.small(40), () => [...dice.noise(3), dice.pick([255, 255, 255, 0, 90])]);
  const cell = 1 + dice.small(9);
  return paint(width, height, (x, y) => colors[(Math.floor(x / cell) * 3 + Math.floor(y / cell) ** 2) % colors.length]);
}

export function anyPixels(dice: Dice, width = 1 + dice.below(44), height = 1 + dice.below(44)) {
  return dice.oneOf(
    () => photo(width, height, { seed: dice.below(1000), alpha: dice.chance(0.5) }),
    () => drawing(dice, width, height),
    () => noisy(dice, width, height),
  );
}

export function anyImage(dice: Dice) {
  const image = fromRgba(anyPixels(dice));
  return dice.chance(0.5) ? image.removeAlpha() : image;
}

/** Now and then, with a profile and EXIF that turns it. */
export const described = (dice: Dice, image, odds = 0.05) =>
  dice.chance(odds) ? image.withIccProfile("p3").withMetadata({ orientation: 1 + dice.below(8) }) : image;
