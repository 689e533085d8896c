// Everyday words for colours, by hue, saturation and value.
import type { Swatch } from "./miniature.ts";

/** Each name runs up to this hue, in degrees. */
const HUES = [
  [14, "red"],
  [44, "orange"],
  [68, "yellow"],
  [162, "green"],
  [190, "teal"],
  [258, "blue"],
  [312, "purple"],
  [344, "pink"],
  [360, "red"],
] as const;

export type ColorName = (typeof HUES)[number][1] | "black" | "gray" | "white" | "brown" | "beige";

function hueOf({ red, green, blue }: Swatch, most: number, chroma: number): number {
  if (most === red) return (60 * ((green - blue) / chroma) + 360) % 360;
  return 60 * (most === green ? (blue - red) / chroma + 2 : (red - green) / chroma + 4);
}

export function nameOf(swatch: Swatch): ColorName {
  const most = Math.max(swatch.red, swatch.green, swatch.blue);
  const chroma = most - Math.min(swatch.red, swatch.green, swatch.blue);
  const [value, saturation] = [most / 255, chroma / most];
  // The darker a colour, the more saturated it must be to show.
  if (value < 0.15 || chroma < 9 + 0.08 * most) return value < 0.2 ? "black" : value > 0.85 ? "white" : "gray";

  const hue = hueOf(swatch, most, chroma);
  const name = HUES.find((range) => hue <= range[0])?.[1] ?? "red";
  const isPale = saturation < 0.4 && value > 0.65;
  if (name === "red") return isPale ? "pink" : saturation < 0.45 ? "brown" : name;
  if (name === "orange") return isPale ? "beige" : value < 0.7 ? "brown" : name;
  // Dark yellow is olive.
  if (name === "yellow") return isPale ? "beige" : value > 0.6 ? name : hue < 54 ? "brown" : "green";
  if (name === "purple") return hue > 290 && isPale ? "pink" : name;
  return name === "pink" && value < 0.6 ? "purple" : name;
}
