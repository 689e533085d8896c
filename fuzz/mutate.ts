// Changes that suit any format. None alters what it is given.
import type { Dice } from "./dice.ts";

const EDGES = [0, 1, 2, 3, 4, 7, 8, 15, 16, 17, 63, 64, 127, 128, 254, 255];
const WIDE_EDGES = [
  ...EDGES,
  256,
  16383,
  16384,
  32767,
  32768,
  65535,
  65536,
  2 ** 24 - 1,
  2 ** 31 - 1,
  2 ** 31,
  2 ** 32 - 1,
];

/** A width or height: mostly small, so that cases are cheap. */
export const side = (dice: Dice): number =>
  dice.chance(0.03) ? dice.pick(WIDE_EDGES) : 1 + dice.small(dice.chance(0.05) ? 3000 : 70);

/** A copy with a number written into it, as far as that fits. */
export function withNumber(bytes: Buffer, at: number, length: number, value: number, littleEndian = false): Buffer {
  const copy = Buffer.from(bytes);
  for (let i = 0; i < length; i++) copy[at + (littleEndian ? i : length - 1 - i)] = value >>> (8 * i);
  return copy;
}

export function mutateBytes(dice: Dice, bytes: Buffer): Buffer {
  // Most formats put their counts and tables first.
  const at = dice.chance(0.5) ? dice.small(bytes.length) : dice.below(bytes.length);
  const run = 1 + dice.small(64);
  const splice = (removed: number, added: Uint8Array) =>
    Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + removed)]);
  return dice.oneOf(
    () => withNumber(bytes, at, 1, bytes[at] ^ (1 << dice.below(8))),
    () => withNumber(bytes, at, 1, bytes[at] ^ (1 << dice.below(8))),
    () => withNumber(bytes, at, 1, bytes[at] + dice.below(9) - 4),
    () => withNumber(bytes, at, 1, dice.below(256)),
    () => withNumber(bytes, at, 1, dice.pick(EDGES)),
    () => withNumber(bytes, at, dice.pick([2, 4]), dice.pick(WIDE_EDGES), dice.chance(0.5)),
    () => splice(run, dice.noise(run)),
    () => splice(run, Buffer.alloc(run, dice.pick([0, 255, bytes[at] ?? 0]))),
    () => splice(run, Buffer.alloc(0)),
    () => splice(0, bytes.subarray(dice.below(bytes.length)).subarray(0, run)),
    () => splice(Infinity, dice.chance(0.5) ? Buffer.alloc(0) : dice.noise(dice.small(2000))),
  );
}

/** Makes a few changes to a file's parts: mostly inside one, through `change`, and sometimes to their order. */
export function mutateParts<T>(dice: Dice, given: readonly T[], donor: readonly T[], change: (part: T) => T): T[] {
  const parts = [...given];
  for (let count = 1 + dice.small(3); count > 0 && parts.length > 0; count--) {
    const at = dice.below(parts.length);
    if (dice.chance(0.85)) parts[at] = change(parts[at]);
    else {
      dice.oneOf(
        () => parts.splice(at, 1),
        () => parts.splice(at, 0, dice.pick(parts)),
        () => parts.splice(at, dice.below(2), dice.pick(donor)),
        () => parts.splice(dice.below(parts.length), 0, ...parts.splice(at, 1)),
      );
    }
  }
  return parts;
}

/** The same for text, where `words` are those of its language. */
export function mutateText(dice: Dice, text: string, words: readonly string[]): string {
  const pieces = text.match(/\w+|./gs) ?? [""];
  const change = (piece: string) =>
    dice.oneOf(
      () => dice.pick(words),
      () => piece + dice.pick(words),
      () => `${piece} ${dice.pick(words)} `,
      () => piece + String.fromCharCode(dice.small(0xffff)),
      () => dice.pick([piece, dice.pick(words)]).repeat(dice.small(300)),
    );
  return mutateParts(dice, pieces, words, change).join("");
}
