// Whole pictures of awkward shapes, through any stages and encoders.
import type { Dice } from "../dice.ts";
import { imageCase } from "../image-case.ts";
import { anyImage, anyPixels, noisy } from "../seeds.ts";
import { anyEncoding, anyStage, BARE } from "../steps.ts";

function anySteps(dice: Dice) {
  const steps = [...dice.times(dice.below(4), () => anyStage(dice)), dice.chance(0.6) ? anyEncoding(dice) : BARE];
  return dice.chance(0.05) ? [...steps, { name: "tag" }] : steps;
}

export async function prepare(dice: Dice) {
  const file = () =>
    anyImage(dice)
      .toColourspace(dice.pick(["srgb", "srgb", "b-w"]))
      .toFormat(dice.pick(["jpeg", "png", "webp"]))
      .toBuffer();
  const files = await Promise.all(dice.times(60, file));
  return (dice: Dice) => {
    // The encoders' windows and lists fill only on a large picture.
    if (dice.chance(0.002)) return imageCase(dice, noisy(dice, 640, 480), [anyEncoding(dice)], { roomy: true });
    const [long, short] = [1 + dice.small(dice.chance(0.02) ? 20_000 : 100), 1 + dice.small(3)];
    const size = dice.pick([[long, short], [short, long], [], []]);
    const input = dice.chance(0.4) ? dice.pick(files) : anyPixels(dice, ...size);
    const steps = dice.chance(0.05)
      ? [{ name: "variants", branches: { a: anySteps(dice), b: anySteps(dice) } }]
      : anySteps(dice);
    return imageCase(dice, input, steps, { scrutiny: 0.05 });
  };
}
