import { number, options } from "../../errors/rules.ts";
import { toLayout } from "../../image/layout.ts";
import { type Picture, rowOf, type Strip } from "../../image/picture.ts";
import type { Operation } from "../operation.ts";
import { gaussianBlur } from "./blur.ts";

export interface SharpenOptions {
  /** The size of the detail to bring out, in pixels. The default is 1. */
  sigma?: number;
  /** How much of that detail is added again. The default is 1. */
  amount?: number;
}

/** Keeps a picture's strips, and gives the function that takes the oldest. That one lasts until the next comes. */
function delay(picture: Picture): () => Strip {
  const spare: ((top: number) => Strip)[] = [];
  const waiting: { stripAt: (top: number) => Strip; top: number }[] = [];
  picture.listen((strip) => {
    const stripAt = spare.pop() ?? picture.stripBuffer();
    picture.copy(stripAt(strip[0].top), strip);
    waiting.push({ stripAt, top: strip[0].top });
  });
  return () => {
    const [{ stripAt, top }] = waiting.splice(0, 1);
    spare.push(stripAt);
    return stripAt(top);
  };
}

function lumaOf(picture: Picture): Picture {
  if (picture.shape.layout === "rgba") return toLayout(picture, "gray");
  const luma = picture.derive({ layout: "gray" });
  picture.listen(([band]) => luma.push([band]));
  return luma;
}

export const sharpen: Operation<SharpenOptions> = {
  check: options<SharpenOptions>({ sigma: number(0.3, 100), amount: number(0, 100) }),
  filter(picture, { sigma = 1, amount = 1 }, { toRgba }) {
    const source = picture.shape.layout === "rgb" ? toRgba(picture) : picture;
    const { kernels } = source.workspace;
    const { width, layout, alpha } = source.shape;
    const gain = Math.round(amount * 256);

    const nextSource = delay(source);
    const luma = lumaOf(source);
    const nextLuma = layout === "rgba" ? delay(luma) : undefined;
    // Colour that transparency hides must not draw a halo around what is seen.
    const blurred = alpha ? lumaOf(gaussianBlur(source, sigma)) : gaussianBlur(luma, sigma);

    const output = source.derive();
    const stripAt = output.stripBuffer();
    blurred.listen(([soft]) => {
      const [to] = stripAt(soft.top);
      const [from, ...chroma] = nextSource();
      const [sharp] = nextLuma?.() ?? [from];
      for (let row = 0; row < to.rows; row++) {
        const lumas = [rowOf(sharp, row), rowOf(soft, row), width, gain] as const;
        if (layout === "rgba") kernels.sharpenPixels(rowOf(to, row), rowOf(from, row), ...lumas);
        else kernels.sharpenLuma(rowOf(to, row), ...lumas);
      }
      return output.push([to, ...chroma]);
    });
    return output;
  },
};
