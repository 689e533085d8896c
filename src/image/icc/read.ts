import { sameBytes } from "../bytes.ts";
import type { Exif } from "../exif/index.ts";
import { adobeRgbProfile } from "./adobe-rgb.ts";
import { type Profile, parseProfile } from "./parse.ts";

const MOST_PROFILES = 8;
const MOST_BYTES = 4 * 2 ** 20;

/** The profiles that were last used, latest first. A batch from one camera or one press reads its profile once. */
let recent: Profile[] = [];
let adobeRgb: Profile | undefined;

/** The profile that a file carries or, as cameras do for Adobe RGB, names in its EXIF. Never throws. */
export function readProfile(icc: Uint8Array | undefined, exif: Exif): Profile | undefined {
  if (!icc?.length) {
    if (exif.colorSpace !== "adobe-rgb") return;
    adobeRgb ??= parseProfile(adobeRgbProfile());
    return adobeRgb;
  }
  // The copy keeps the cache from holding on to the whole file, and from changing with it.
  const profile = recent.find(({ bytes }) => sameBytes(bytes, icc)) ?? parseProfile(new Uint8Array(icc));
  let room = MOST_BYTES;
  recent = [...new Set([profile, ...recent])].slice(0, MOST_PROFILES).filter(({ bytes }) => {
    room -= bytes.length;
    return room >= 0;
  });
  return profile;
}
