// What pixmill's options come to in libvips, which both sharp and wasm-vips are built on.

/** By default libvips cuts a Gaussian off at a fifth of its height, which is a different blur. */
export const BLUR_AMPLITUDE = 0.02;

/** The ends of each scale are matched, and so are the defaults. */
export const zlibLevel = (effort = 4) => [1, 2, 3, 4, 6, 6, 7, 8, 8, 9, 9][effort];
export const webpEffort = (effort = 4) => [0, 1, 2, 3, 4, 4, 5, 5, 6, 6, 6][effort];

const LUMA = [0.2126, 0.7152, 0.0722];
const SEPIA = [
  [0.393, 0.769, 0.189],
  [0.349, 0.686, 0.168],
  [0.272, 0.534, 0.131],
];

const mix = (matrix, amount) =>
  matrix.map((row, y) => row.map((weight, x) => weight * amount + (x === y ? 1 - amount : 0)));
const saturate = (amount) => mix([LUMA, LUMA, LUMA], 1 - amount);

/** The CSS filters, from a matrix and a linear operation. libvips has no vibrance, so it does the simpler saturation. */
export const colorStages = (recombine, linear) => ({
  grayscale: (image, amount) => recombine(image, saturate(1 - amount)),
  sepia: (image, amount) => recombine(image, mix(SEPIA, amount)),
  saturation: (image, amount) => recombine(image, saturate(amount)),
  vibrance: (image, amount) => recombine(image, saturate(1 + amount / 2)),
  brightness: (image, amount) => linear(image, amount, 0),
  contrast: (image, amount) => linear(image, amount, 127.5 * (1 - amount)),
});
