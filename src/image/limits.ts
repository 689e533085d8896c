import { PixmillError } from "../errors/pixmill-error.ts";

const MEGABYTE = 2 ** 20;

export interface Limits {
  /** Width times height, of the input and of the output. */
  pixels: number;
  /** Pixels over all the frames of an animation. */
  totalPixels: number;
  inputBytes: number;
  /** Bytes that one job may hold, besides its input. */
  memory: number;
  frames: number;
  /** Scans in a progressive JPEG. */
  scans: number;
  /** Bytes of metadata, once inflated. */
  metadataBytes: number;
}

export const DEFAULT_LIMITS: Limits = {
  pixels: 2 ** 28,
  totalPixels: 1e9,
  inputBytes: 512 * MEGABYTE,
  memory: 1024 * MEGABYTE,
  frames: 10_000,
  scans: 100,
  metadataBytes: 16 * MEGABYTE,
};

/** Throws `too-large` if `amount` is past the named limit. `subject` opens the message: "This JPEG has 101 scans". */
export function enforce(limits: Limits, name: keyof Limits, amount: number, subject: string): void {
  if (amount <= limits[name]) return;
  throw new PixmillError(
    "too-large",
    `${subject}, and the limit is ${limits[name]}. Raise limits.${name} to allow it.`,
  );
}

/** A header is read in one go, with no pause for an abort. Encoders write chunks of 8 KB, so this many is 2 GB. */
export const MOST_PARTS = 250_000;

/** Gives the function to call for each of a file's chunks, segments or blocks, which throws when there are too many. */
export function partCounter(format: string, parts: string): () => void {
  let count = 0;
  return () => {
    if (++count <= MOST_PARTS) return;
    const message = `This ${format} is made of over ${MOST_PARTS} ${parts}, which no picture needs.`;
    throw new PixmillError("too-large", `${message} Save it again in an image editor.`);
  };
}
