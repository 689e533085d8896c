/** A whole-number setting, such as a quality or a side, and the bytes that it gave. */
export interface Trial {
  readonly setting: number;
  readonly bytes: number;
}

interface Search {
  readonly least: number;
  /** A setting that is known to give too many bytes. */
  readonly tooLarge: Trial;
  /** Bytes from `enough` to `most` end the search. It aims between them. */
  readonly enough: number;
  readonly most: number;
  /** The setting that should give these bytes, going by one trial alone. */
  guess(from: Trial, bytes: number): number;
  bytesAt(setting: number): Promise<number>;
}

/** Where the line through two trials, with bytes on a logarithmic scale, reaches these bytes. */
function interpolate(low: Trial, high: Trial, bytes: number): number {
  return low.setting + ((high.setting - low.setting) * Math.log(bytes / low.bytes)) / Math.log(high.bytes / low.bytes);
}

/** Guessing closes in from one side only, so after this many trials the interval is halved instead. */
const GUESSES = 4;

/**
 * Finds a setting whose bytes fit and are enough, or else the largest that fits, in few trials.
 * When not even the least fits, that is the trial that it returns.
 */
export async function search({ least, tooLarge, enough, most, guess, bytesAt }: Search): Promise<Trial> {
  const aim = Math.sqrt(enough * most);
  let high = tooLarge;
  let low: Trial | undefined;
  for (let trials = 0; ; trials++) {
    const first = low ? low.setting + 1 : least;
    if (first >= high.setting || (low && low.bytes >= enough)) return low ?? high;
    const guessed = low && trials > 1 ? interpolate(low, high, aim) : guess(low ?? high, aim);
    const next = trials < GUESSES ? guessed : (first + high.setting - 1) / 2;
    const setting = Math.max(first, Math.min(Math.round(next), high.setting - 1));
    const trial = { setting, bytes: await bytesAt(setting) };
    if (trial.bytes <= most) low = trial;
    else high = trial;
  }
}
