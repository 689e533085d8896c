import { ascii } from "../bytes.ts";
import { D50 } from "./stages.ts";
import { fixed, tag, word, writeProfile } from "./write.ts";

const NAME = "Compatible with Adobe RGB (1998)";

/** For files that name the space without carrying it. Its primaries are adapted to D50. */
export function adobeRgbProfile(): Uint8Array {
  const gamma = tag("curv", word(1), [2, 51]);
  // The description ends with empty Unicode and Macintosh versions of itself.
  const emptyVersions = new Uint8Array(78);
  return writeProfile("RGB ", "XYZ ", {
    desc: tag("desc", word(NAME.length + 1), ascii(`${NAME}\0`), emptyVersions),
    cprt: tag("text", ascii("No copyright\0")),
    wtpt: tag("XYZ ", fixed(D50)),
    rXYZ: tag("XYZ ", fixed([0.60974, 0.31111, 0.01947])),
    gXYZ: tag("XYZ ", fixed([0.20528, 0.62567, 0.06087])),
    bXYZ: tag("XYZ ", fixed([0.14919, 0.06322, 0.74457])),
    rTRC: gamma,
    gTRC: gamma,
    bTRC: gamma,
  });
}
