import { tag, word, writeMatrixProfile } from "./write.ts";

const COLORANTS = [
  [0.60974, 0.31111, 0.01947],
  [0.20528, 0.62567, 0.06087],
  [0.14919, 0.06322, 0.74457],
];

/** For files that name the space without carrying it. */
export function adobeRgbProfile(): Uint8Array {
  return writeMatrixProfile("Compatible with Adobe RGB (1998)", COLORANTS, tag("curv", word(1), [2, 51]));
}
