// The trials of limits.js. Each makes an input, and says what it must give, within how many ms and MB.
import { randomBytes } from "node:crypto";
import zlib from "node:zlib";
import * as files from "./hostile-files.js";

const { gif, gifFrame, jpeg, lossless, png, pngChunk, repeat, riffChunk, segment, webp, webpFrame } = files;

const MB = 2 ** 20;
const THUMBNAIL = [{ resize: { width: 200, height: 200 } }];
const SIDE = 16384;

/** Far past a limit: refused at once. */
const refused = (make, stages = THUMBNAIL) => ({ make, stages, gives: "too-large", ms: 100, mb: 64 });
const taken = (make, ms, mb, stages = THUMBNAIL, options = {}) => ({ make, stages, options, ms, mb });
/** 32 MB of one part, over and over. */
const flood = (part) => repeat(Math.floor((32 * MB) / part.length), part);
/** A file's structure is read in one go, so these may be deaf for all of their time. */
const flooded = (make) => ({ make, ms: 2000, mb: 150, deaf: 2000 });
const refusedFlood = (make) => ({ ...refused(make), ms: 300, deaf: 300 });
const zeroes = (megabytes) => zlib.deflateSync(Buffer.alloc(megabytes * MB));
const enlarged = (width, height) => [{ resize: { width, height, fit: "fill", enlarge: true } }];

const LIMITS = {
  "pixels under, JPEG": taken(() => jpeg({ width: SIDE, height: SIDE }), 2000, 50),
  "pixels under, PNG": taken(() => png({ width: SIDE, height: SIDE }), 3000, 50),
  "pixels under, WebP": taken(() => webp({ width: SIDE, height: SIDE }), 8000, 50),
  "pixels under, GIF": taken(() => gif({ blocks: gifFrame(SIDE, SIDE) }), 3000, 350, THUMBNAIL, { partial: true }),
  "pixels under, enlarged": taken(png, 8000, 200, [...enlarged(SIDE, SIDE), { compress: { format: "jpeg" } }]),
  "pixels over, JPEG": refused(() => jpeg({ width: 65535, height: 65535 })),
  "pixels over, PNG": refused(() => png({ width: 2 ** 31 - 1, height: 2 ** 31 - 1, data: pngChunk("IDAT") })),
  "pixels over, WebP": refused(() =>
    webp({ width: 2 ** 24, height: 2 ** 24, animated: true, chunks: webpFrame(lossless()) }),
  ),
  "pixels over, GIF": refused(() => gif({ blocks: gifFrame(65535, 65535) })),
  "pixels over, enlarged": refused(png, enlarged(2 ** 40, 2 ** 40)),
  "pixels over, later GIF frame": refused(() => gif({ blocks: Buffer.concat([gifFrame(), gifFrame(65535, 65535)]) })),
  "totalPixels under": taken(() => png({ width: 1000, height: 1000, frames: 1000 }), 10_000, 50),
  "totalPixels over": refused(() => png({ width: SIDE, height: SIDE, frames: 1000 })),
  "frames under, GIF": taken(() => gif({ blocks: repeat(10_000, gifFrame()) }), 5000, 120),
  "frames under, PNG": taken(() => png({ frames: 10_000 }), 5000, 120),
  "frames under, WebP": taken(() => webp({ animated: true, chunks: repeat(10_000, webpFrame(lossless())) }), 5000, 120),
  "frames over, GIF": refusedFlood(() => gif({ blocks: repeat(1e6, gifFrame()) })),
  "frames over, PNG": refusedFlood(() => png({ frames: 1e6 })),
  "frames over, WebP": refusedFlood(() => webp({ animated: true, chunks: repeat(1e6, webpFrame(lossless())) })),
  "scans under": taken(() => jpeg({ width: SIDE, height: SIDE, scans: 100 }), 8000, 700, enlarged(9000, 9000)),
  "scans over": refused(() => jpeg({ scans: 1e6 })),
  "metadataBytes under, profile": taken(
    () => png({ before: files.profileChunk(files.blankProfile(16 * MB)) }),
    1000,
    100,
  ),
  "metadataBytes under, EXIF": taken(
    () => webp({ chunks: Buffer.concat([lossless(), riffChunk("EXIF", files.wordyExif(16 * MB))]) }),
    300,
    50,
  ),
  "metadataBytes over": refused(() => png({ before: files.profileChunk(files.blankProfile(256 * MB)) })),
  "metadataBytes over, unstated": refused(() => png({ before: pngChunk("iCCP", "icc\0\0", zeroes(256)) })),
  "metadataBytes over, in unread text": taken(() => png({ before: pngChunk("zTXt", "a\0\0", zeroes(256)) }), 100, 64),
  "pixels over, in unread data": taken(() => png({ data: pngChunk("IDAT", zeroes(256)) }), 100, 64),
  "inputBytes under": taken(() => Buffer.concat([jpeg()], 512 * MB), 1000, 50, ["compress"]),
  "inputBytes over": refused(() => Buffer.concat([jpeg()], 1024 * MB)),
  "memory under": taken(png, 6000, 1100, [...enlarged(16_000, 16_000), { compress: { format: "rgba" } }]),
  "memory over": refused(() => gif({ width: SIDE, height: SIDE, blocks: repeat(2, gifFrame()) }), [{ rotate: 90 }]),
};

const FLOODS = {
  "JPEG comments": refusedFlood(() => jpeg({ before: flood(segment(0xfe)) })),
  "JPEG tables": refusedFlood(() => jpeg({ before: flood(segment(0xc4, 3, Buffer.alloc(16))) })),
  "JPEG tables between scans": refusedFlood(() => jpeg({ scans: 2, inScan: flood(segment(0xdd, 0, 0)) })),
  "JPEG fill bytes": flooded(() => jpeg({ before: flood("\xff") })),
  "JPEG fill bytes in a scan": flooded(() => jpeg({ inScan: flood("\xff") })),
  "JPEG restart markers": flooded(() => jpeg({ scans: 2, inScan: flood("\xff\xd0") })),
  "PNG chunks": refusedFlood(() => png({ before: flood(pngChunk("teXt")) })),
  "PNG empty data chunks": refusedFlood(() => png({ before: flood(pngChunk("IDAT")) })),
  "PNG empty blocks": flooded(() =>
    png({ data: pngChunk("IDAT", "\x78\x01", flood("\x02\x08\x20\x80\x00"), files.blackRows(1, 1).subarray(2)) }),
  ),
  "PNG empty blocks in a profile": flooded(() =>
    png({ before: pngChunk("iCCP", "icc\0\0\x78\x01", flood("\x02\x08\x20\x80\x00")) }),
  ),
  "GIF extensions": refusedFlood(() => gif({ blocks: Buffer.concat([flood("\x21\xf9\x04\0\0\0\0\0"), gifFrame()]) })),
  "GIF profiles": refusedFlood(() =>
    gif({ blocks: Buffer.concat([flood("\x21\xff\x0bICCRGBG1012\x01a\0"), gifFrame()]) }),
  ),
  "GIF profile in bytes": flooded(() =>
    gif({
      blocks: Buffer.concat([
        Buffer.from("\x21\xff\x0bICCRGBG1012", "latin1"),
        Buffer.alloc(15 * MB, 1),
        Buffer.of(0),
        gifFrame(),
      ]),
    }),
  ),
  "GIF clear codes in bytes": flooded(() =>
    gif({ blocks: gifFrame(1, 1, Buffer.concat([flood("\x01\x24\x01\x49\x01\x92"), Buffer.of(1, 0x44)])) }),
  ),
  "WebP chunks": refusedFlood(() => webp({ chunks: Buffer.concat([flood(riffChunk("JUNK")), lossless()]) })),
  "WebP chunks in a frame": refusedFlood(() =>
    webp({ animated: true, chunks: webpFrame(Buffer.concat([flood(riffChunk("JUNK")), lossless()])) }),
  ),
  "WebP groups": taken(() => webp({ chunks: lossless({ groups: 65536 }) }), 1000, 50),
  "WebP groups that frames only claim": taken(
    () => webp({ animated: true, chunks: repeat(10_000, webpFrame(lossless({ groups: 30_000, written: 1 }))) }),
    5000,
    120,
    THUMBNAIL,
    { partial: true },
  ),
};

/** A strip, and the weights for a side, are each one piece of work. A held row takes 80 bytes at the least. */
const extreme = (make, mb, stages) => ({ ...taken(make, 10_000, mb, stages), deaf: 2000 });

const SHAPES = {
  "1 x 60,000": taken(() => png({ height: 60_000 }), 1000, 64, ["compress"]),
  "60,000 x 1": taken(() => png({ width: 60_000 }), 1000, 64, ["compress"]),
  "1 x 20 million": extreme(() => png({ height: 2e7 }), 100),
  "2 million x 16": extreme(() => png({ width: 2e6, height: 16 }), 300),
  "enlarged to 1 x 10 million": extreme(png, 1100, enlarged(1, 1e7)),
  "enlarged to 10 million x 1": extreme(png, 600, enlarged(1e7, 1)),
  "300 GIF frames of 1 x 65535": taken(() => gif({ blocks: repeat(300, gifFrame(1, 65535)) }), 10_000, 100, THUMBNAIL, {
    partial: true,
  }),
};

/** Noise is the most work for an encoder. These are here for how long they are deaf. */
function noise(width, height, stages) {
  return { make: () => randomBytes(width * height * 4), size: { width, height }, stages, ms: 30_000, mb: 400 };
}

const ENCODINGS = [
  { format: "jpeg", effort: 10, quality: 100 },
  { format: "png", effort: 10 },
  { format: "png", effort: 10, palette: true },
  { format: "webp", effort: 10, quality: 100 },
  { format: "webp", effort: 10, lossless: true },
  { format: "webp", maxBytes: 100_000 },
];
const HEAVY_STAGES = [
  ...ENCODINGS.map((compress) => ({ compress })),
  { blur: 10_000 },
  { sharpen: { sigma: 100 } },
  { resize: { width: 1, height: 1 } },
  { resize: { width: 500, height: 30, fit: "cover", position: "attention" } },
  { rotate: 90 },
  "tag",
];
const HEAVY = HEAVY_STAGES.flatMap((stage) =>
  [
    [1600, 1200],
    [16_000, 64],
  ].map(([width, height]) => [
    `noise ${width}x${height}, ${JSON.stringify(stage).replace(/["{}]/g, "")}`,
    noise(width, height, stage.compress ? [stage] : [stage, { compress: { format: "rgba" } }]),
  ]),
);

export const TRIALS = { ...LIMITS, ...FLOODS, ...SHAPES, ...Object.fromEntries(HEAVY) };
