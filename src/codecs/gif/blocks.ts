// The structure of a GIF (GIF89a, sections 17 to 27), read as browsers read it.
import { PixmillError } from "../../errors/pixmill-error.ts";
import { dataView, hasText } from "../../image/bytes.ts";
import { enforce, type Limits, partCounter } from "../../image/limits.ts";
import type { Size } from "../../image/shape.ts";
import type { Frame } from "../animation/frame.ts";

const SCREEN_END = 13;
const DESCRIPTOR_BYTES = 10;
const EXTENSION = 0x21;
const IMAGE = 0x2c;
const GRAPHIC_CONTROL = 0xf9;
const APPLICATION = 0xff;
/** The standard stops at 3. Some writers set the wrong bit for it, and browsers follow them. */
const DISPOSALS = ["none", "none", "background", "previous", "previous", "none", "none", "none"] as const;

interface Control extends Pick<Frame, "dispose"> {
  readonly duration: number;
  readonly transparentIndex?: number;
}

export interface GifFrame extends Frame, Control {
  readonly interlaced: boolean;
  /** RGB triples. */
  readonly palette: Uint8Array;
  readonly literalBits: number;
  /** The LZW codes, still in sub-blocks. */
  readonly data: Uint8Array;
}

export interface Gif extends Size {
  readonly frames: readonly GifFrame[];
  readonly plays: number;
  readonly icc?: Uint8Array;
  readonly truncated: boolean;
}

/** Browsers show a frame for 100 ms when it asks for 10 or less, and files are made to suit. */
const toDuration = (hundredths: number) => (hundredths <= 1 ? 100 : hundredths * 10);
const NO_CONTROL: Control = { dispose: "none", duration: toDuration(0) };

const paletteBytes = (flags: number) => (flags & 0x80 ? 6 << (flags & 7) : 0);

/** Where a run of sub-blocks ends, which is past the end of a file that is cut short. */
function skipSubBlocks(bytes: Uint8Array, start: number): number {
  let offset = start;
  while (bytes[offset]) offset += bytes[offset] + 1;
  return offset + 1;
}

/** The data of a run of sub-blocks, put together in `room`, which is as long as they are. */
export function joinSubBlocks(blocks: Uint8Array, room = new Uint8Array(blocks.length)): Uint8Array {
  room.set(blocks);
  let length = 0;
  for (let at = 0; blocks[at]; at += blocks[at] + 1) {
    const end = Math.min(at + 1 + blocks[at], blocks.length);
    room.copyWithin(length, at + 1, end);
    length += end - at - 1;
  }
  return room.subarray(0, length);
}

function readControl([, flags, low, high, index]: Uint8Array): Control {
  return {
    dispose: DISPOSALS[(flags >> 2) & 7],
    duration: toDuration(low | (high << 8)),
    transparentIndex: flags & 1 ? index : undefined,
  };
}

export function readGif(bytes: Uint8Array, limits: Limits): Gif {
  const view = dataView(bytes);
  const word = (at: number) => view.getUint16(at, true);
  let offset = SCREEN_END + paletteBytes(bytes[10]);
  const globalPalette = bytes.subarray(SCREEN_END, offset);
  const frames: GifFrame[] = [];
  let control = NO_CONTROL;
  let plays = 1;
  let profile: Uint8Array | undefined;

  function readExtension(): void {
    const label = bytes[offset + 1];
    const start = offset + 2;
    offset = skipSubBlocks(bytes, start);
    if (label === GRAPHIC_CONTROL && bytes[start] >= 4) control = readControl(bytes.subarray(start));
    if (label !== APPLICATION || offset > bytes.length) return;
    if (hasText(bytes, start, "\x0bNETSCAPE2.0\x03\x01") || hasText(bytes, start, "\x0bANIMEXTS1.0\x03\x01")) {
      const repeats = word(start + 14);
      plays = repeats && repeats + 1;
    } else if (hasText(bytes, start, "\x0bICCRGBG1012")) {
      enforce(limits, "metadataBytes", offset - start, `This GIF has a profile of ${offset - start} bytes`);
      profile = bytes.subarray(start + 12, offset);
    }
  }

  function readImage(): void {
    const at = offset;
    const flags = bytes[at + 9];
    const paletteEnd = at + DESCRIPTOR_BYTES + paletteBytes(flags);
    offset = skipSubBlocks(bytes, paletteEnd + 1);
    if (paletteEnd >= bytes.length) return;
    frames.push({
      left: word(at + 1),
      top: word(at + 3),
      width: word(at + 5),
      height: word(at + 7),
      ...control,
      alpha: control.transparentIndex !== undefined,
      blend: true,
      interlaced: (flags & 0x40) !== 0,
      palette: paletteBytes(flags) ? bytes.subarray(at + DESCRIPTOR_BYTES, paletteEnd) : globalPalette,
      literalBits: bytes[paletteEnd],
      data: bytes.subarray(paletteEnd + 1, offset),
    });
    control = NO_CONTROL;
    enforce(limits, "frames", frames.length, `This GIF has over ${limits.frames} frames`);
  }

  // Between blocks, stray zeroes are skipped. Anything else ends the file, and the trailer may be missing.
  for (const count = partCounter("GIF", "blocks"); offset < bytes.length; count()) {
    if (bytes[offset] === EXTENSION) readExtension();
    else if (bytes[offset] === IMAGE) readImage();
    else if (bytes[offset] === 0) while (bytes[offset] === 0) offset++;
    else break;
  }

  const [first] = frames;
  if (!first && offset >= bytes.length) {
    throw new PixmillError("truncated", "This GIF is cut short before its first frame. Get the whole file.");
  }
  // The first frame may enlarge the screen; later ones are clipped to it.
  const width = first && Math.max(word(6), first.left + first.width);
  const height = first && Math.max(word(8), first.top + first.height);
  if (!width || !height) throw new PixmillError("corrupt", "This GIF holds no picture. Export it again.");
  const icc = profile && joinSubBlocks(profile);
  return { width, height, frames, plays, icc, truncated: offset > bytes.length };
}
