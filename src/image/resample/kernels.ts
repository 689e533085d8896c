import { CURVE_STEPS } from "../../../assembly/resize/constants.ts";

/** `area` averages what an output covers, and is linear when it enlarges. */
export type Kernel = "lanczos3" | "mitchell" | "linear" | "nearest" | "area";

const sinc = (x: number) => (x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x));

/** Mitchell and Netravali's cubic, with B = C = 1/3. */
const mitchell = (x: number) => (x < 1 ? 21 * x ** 3 - 36 * x ** 2 + 16 : -7 * x ** 3 + 36 * x ** 2 - 60 * x + 32) / 18;

const CURVES = {
  lanczos3: { radius: 3, at: (x: number) => sinc(x) * sinc(x / 3) },
  mitchell: { radius: 2, at: mitchell },
  linear: { radius: 1, at: (x: number) => 1 - x },
};

const tables = new Map<Kernel, Float32Array>();

/** How far from its centre an output reads, in inputs, when there are `scale` of those to each output. */
export function reachOf(kernel: Kernel, scale: number): number {
  const stretch = Math.max(scale, 1);
  if (kernel === "nearest") return 0;
  return kernel === "area" ? (stretch + 1) / 2 : CURVES[kernel].radius * stretch;
}

/** The kernel's weight by distance, ending in zeroes. */
export function curveOf(kernel: Kernel): Float32Array | undefined {
  if (kernel === "nearest" || kernel === "area") return undefined;
  if (!tables.has(kernel)) {
    const { radius, at } = CURVES[kernel];
    const table = new Float32Array(radius * CURVE_STEPS + 2);
    for (let step = 0; step < radius * CURVE_STEPS; step++) table[step] = at(step / CURVE_STEPS);
    tables.set(kernel, table);
  }
  return tables.get(kernel);
}
