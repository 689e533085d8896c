import { CURVE_STEPS } from "../../../assembly/resize/constants.ts";

/** `area` averages what an output covers, and is linear when it enlarges. */
export type Kernel = "lanczos3" | "mitchell" | "linear" | "nearest" | "area" | Curve;

/** A weight by distance, in outputs when shrinking and else in inputs. */
interface Curve {
  readonly radius: number;
  /** `CURVE_STEPS` entries for each unit of distance, ending in zeroes. */
  table(): Float32Array;
}

function curve(radius: number, at: (distance: number) => number): Curve {
  const steps = Math.ceil(radius * CURVE_STEPS);
  const fill = (_: unknown, step: number) => (step < steps ? at(step / CURVE_STEPS) : 0);
  let table: Float32Array | undefined;
  return { radius, table: () => (table ??= Float32Array.from({ length: steps + 2 }, fill)) };
}

/** Cut off where it has fallen to 1%, but never so near that an output could miss every input. */
export const gaussian = (sigma: number): Curve =>
  curve(Math.max(3 * sigma, 1.5), (x) => Math.exp(-0.5 * (x / sigma) ** 2));

const sinc = (x: number) => (x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x));

/** Mitchell and Netravali's cubic, with B = C = 1/3. */
const mitchell = (x: number) => (x < 1 ? 21 * x ** 3 - 36 * x ** 2 + 16 : -7 * x ** 3 + 36 * x ** 2 - 60 * x + 32) / 18;

const CURVES = {
  lanczos3: curve(3, (x) => sinc(x) * sinc(x / 3)),
  mitchell: curve(2, mitchell),
  linear: curve(1, (x) => 1 - x),
  nearest: undefined,
  area: undefined,
};

export const curveOf = (kernel: Kernel): Curve | undefined => (typeof kernel === "string" ? CURVES[kernel] : kernel);

/** How far from its centre an output reads, in inputs, when there are `scale` of those to each output. */
export function reachOf(kernel: Kernel, scale: number): number {
  const stretch = Math.max(scale, 1);
  return kernel === "area" ? (stretch + 1) / 2 : (curveOf(kernel)?.radius ?? 0) * stretch;
}
