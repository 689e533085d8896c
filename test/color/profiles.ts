// Profiles of every kind, made for the tests.
import sharp from "sharp";
import { concat } from "../../src/image/bytes.ts";
import { fixed, tag, word, writeProfile } from "../../src/image/icc/write.ts";

const D50 = [0.9642, 1, 0.8249];
const SRGB = [
  [0.43607, 0.22249, 0.01392],
  [0.38515, 0.71687, 0.09708],
  [0.14307, 0.06061, 0.7141],
];
const PRO_PHOTO = [
  [0.79767, 0.28804, 0],
  [0.13519, 0.71188, 0],
  [0.03134, 0.00009, 0.82491],
];

const clamp = (value) => Math.min(1, Math.max(0, value));
const coded = (values, bytes) =>
  values.flatMap((value) => word(Math.round(clamp(value) * (256 ** bytes - 1))).slice(-bytes));
const sampled = (points, curve) => Array.from({ length: points }, (_, i) => curve(i / (points - 1)));
const srgbCurve = (x) => (x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4);

const gamma = (power) => tag("curv", word(1), word(Math.round(power * 256)).slice(2));
const table = (points, curve) => tag("curv", word(points), coded(sampled(points, curve), 2));
const parametric = (type, ...numbers) => tag("para", word(type << 16), fixed(numbers));
const SRGB_CURVE = parametric(3, 2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045);

const white = { wtpt: tag("XYZ ", fixed(D50)) };

function matrixProfile(primaries, red, green = red, blue = red) {
  const [rXYZ, gXYZ, bXYZ] = primaries.map((primary) => tag("XYZ ", fixed(primary)));
  return writeProfile("RGB ", "XYZ ", { ...white, rXYZ, gXYZ, bXYZ, rTRC: red, gTRC: green, bTRC: blue });
}

/** A made-up device, well inside sRGB's gamut, whose channels cannot be told apart by a matrix alone. */
function deviceToXyz(channels) {
  const [r, g, b] = channels.length === 4 ? channels.map((ink) => (1 - ink) * (1 - channels[3] * 0.9)) : channels;
  const light = [0.7 * r + 0.3 * g * r, 0.8 * g + 0.2 * b, 0.75 * b + 0.25 * r].map((value) => value ** 1.5);
  return [0, 1, 2].map((i) => light.reduce((sum, value, primary) => sum + value * SRGB[primary][i], 0));
}

function connect(channels, isLab, stretch = 1) {
  const xyz = deviceToXyz(channels);
  if (!isLab) return xyz.map((value) => (value * 32768) / 65535);
  const [x, y, z] = xyz
    .map((value, i) => value / D50[i])
    .map((t) => (t > 0.008856 ? Math.cbrt(t) : 7.787 * t + 4 / 29));
  return [1.16 * y - 0.16, (500 * (x - y) + 128) / 255, (200 * (y - z) + 128) / 255].map((value) => value * stretch);
}

function nodes(sizes, colorAt, prefix = []) {
  if (prefix.length === sizes.length) return colorAt(prefix);
  return sampled(sizes[prefix.length], (value) => nodes(sizes, colorAt, [...prefix, value])).flat();
}

const bend = (x) => 0.6 * x + 0.4 * x * x;
const unbend = (y) => (Math.sqrt(0.36 + 1.6 * Math.max(y, 0)) - 0.6) / 0.8;

function lut(bytes, inputs, isLab) {
  const points = bytes === 1 ? 256 : 300;
  const curves = (count) => coded(Array(count).fill(sampled(points, bend)).flat(), bytes);
  const grid = nodes(Array(inputs).fill(9), (at) => connect(at, isLab, bytes === 2 ? 65280 / 65535 : 1).map(unbend));
  const counts = bytes === 2 ? word((points << 16) | points) : [];
  const head = [[inputs, 3, 9, 0], fixed([1, 0, 0, 0, 1, 0, 0, 0, 1]), counts];
  return tag(`mft${bytes}`, ...head, curves(inputs), coded(grid, bytes), curves(3));
}

const padded = (bytes) => concat([bytes, new Uint8Array(-bytes.length & 3)]);
const repeated = (count, curve) => concat(Array(count).fill(padded(curve)));

/** The parts are in the header's order: B curves, matrix, M curves, grid, A curves. */
function aToB(inputs, parts) {
  let end = 32;
  const offsets = parts.flatMap((part) => {
    end += part?.length ?? 0;
    return word(part ? end - part.length : 0);
  });
  return tag("mAB ", [inputs, 3, 0, 0], offsets, ...parts.filter(Boolean));
}

/** Its matrix moves each channel along by one, and its grid has a different size on each axis. */
function wholeAToB(inputs, isLab) {
  const sizes = [9, 7, 11, 5].slice(0, inputs);
  const grid = nodes(sizes, (at) => {
    const [a, b, c] = connect(at, isLab);
    return [c, a, b].map(unbend);
  });
  return aToB(inputs, [
    repeated(3, tag("curv", word(0))),
    fixed([0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0]),
    repeated(3, table(301, bend)),
    padded(concat([sizes, new Uint8Array(16 - inputs), [2, 0, 0, 0], coded(grid, 2)])),
    repeated(inputs, gamma(1.2)),
  ]);
}

function matrixAToB() {
  const rows = [0, 1, 2].flatMap((i) => PRO_PHOTO.map((primary) => primary[i] / 2));
  return aToB(3, [repeated(3, gamma(1)), fixed([...rows, 0, 0, 0]), repeated(3, gamma(1.8)), undefined, undefined]);
}

const tableProfile = (inputs, isLab, A2B0) =>
  writeProfile(inputs === 4 ? "CMYK" : "RGB ", isLab ? "Lab " : "XYZ ", { ...white, A2B0 });

async function sharpsOwn(name) {
  const image = sharp({ create: { width: 1, height: 1, channels: 3, background: "red" } }).withIccProfile(name);
  return new Uint8Array((await sharp(await image.jpeg().toBuffer()).metadata()).icc);
}

export const SRGB_PROFILES = {
  "sharp's": await sharpsOwn("srgb"),
  parametric: matrixProfile(SRGB, SRGB_CURVE),
  sampled: matrixProfile(SRGB, table(1024, srgbCurve)),
  gray: writeProfile("GRAY", "XYZ ", { ...white, kTRC: SRGB_CURVE }),
};

export const CURVE_PROFILES = {
  p3: await sharpsOwn("p3"),
  proPhoto: matrixProfile(PRO_PHOTO, gamma(1.8)),
  gamma22: matrixProfile(SRGB, gamma(2.2)),
  linear: matrixProfile(SRGB, tag("curv", word(0))),
  unevenCurves: matrixProfile(SRGB, parametric(0, 2), parametric(1, 2.2, 1.1, -0.1), table(37, bend)),
  offsetCurves: matrixProfile(
    SRGB,
    parametric(2, 2, 0.99, 0.005, 0.01),
    parametric(4, 2, 0.99, 0, 0.1, 0.1, 0.01, 0.01),
  ),
  gray: writeProfile("GRAY", "XYZ ", { ...white, kTRC: gamma(1.8) }),
  grayLab: writeProfile("GRAY", "Lab ", { ...white, kTRC: gamma(1.1) }),
};

export const TABLE_PROFILES = {
  matrixAToB: tableProfile(3, false, matrixAToB()),
  rgbMft1: tableProfile(3, true, lut(1, 3, true)),
  rgbMft2: tableProfile(3, true, lut(2, 3, true)),
  rgbMft2Xyz: tableProfile(3, false, lut(2, 3, false)),
  rgbAToB: tableProfile(3, true, wholeAToB(3, true)),
  rgbAToBXyz: tableProfile(3, false, wholeAToB(3, false)),
  cmykMft1: tableProfile(4, true, lut(1, 4, true)),
  cmykMft2: tableProfile(4, true, lut(2, 4, true)),
  cmykAToB: tableProfile(4, true, wholeAToB(4, true)),
  press: await sharpsOwn("cmyk"),
};
