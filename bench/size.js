// Compares file sizes with sharp's: at equal SSIMULACRA2, and at the same quality setting.
//
//   node bench/size.js [--folder pictures] [--side 768] [--quality 65 --quality 80] [row...]
//
// With no folder, the pictures are generated. The metric takes about two seconds a megapixel, so `side` shrinks them.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import sharp from "sharp";
import { createPool, pipeline } from "../dist/index.js";
import { deadLeaves } from "./support/drawings.js";
import { ssimulacra2 } from "./support/ssimulacra2.js";

/** Our options, and those of sharp's that they are held against. */
const ROWS = {
  jpeg: { format: "jpeg" },
  "jpeg-444": { format: "jpeg", ours: { subsampling: "4:4:4" }, peer: { chromaSubsampling: "4:4:4" } },
  "jpeg-effort-7": { format: "jpeg", ours: { effort: 7 } },
  "jpeg-effort-10": { format: "jpeg", ours: { effort: 10 } },
  "jpeg-against-mozjpeg": { format: "jpeg", ours: { effort: 10 }, peer: { mozjpeg: true } },
};
const PEER_QUALITIES = [20, 35, 55, 70, 80, 88, 95, 99];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    folder: { type: "string" },
    side: { type: "string", default: "768" },
    quality: { type: "string", multiple: true, default: ["65", "80"] },
  },
});
const names = positionals.length > 0 ? positionals : Object.keys(ROWS);
for (const name of names)
  if (!ROWS[name]) throw new Error(`No row is called ${name}. Use ${Object.keys(ROWS).join(", ")}.`);

sharp.concurrency(1);
const pool = createPool({ workers: 0 });
const mean = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;

function readPicture(name) {
  const side = Number(values.side);
  const upright = sharp(path.join(values.folder, name)).autoOrient().flatten({ background: "white" });
  return upright.resize(side, side, { fit: "inside", withoutEnlargement: true }).png().toBuffer();
}

async function rate(picture, bytes) {
  return { score: await ssimulacra2(picture, bytes), logBytes: Math.log(bytes.length) };
}

/** Rates sharp's file for these options, once. */
function peerOf(picture) {
  const known = new Map();
  return async (format, options) => {
    const key = JSON.stringify([format, options]);
    if (!known.has(key)) known.set(key, await rate(picture, await sharp(picture).toFormat(format, options).toBuffer()));
    return known.get(key);
  };
}

/** Interpolates between the two of the peer's qualities that lie round this score, starting from those nearest ours. */
async function logBytesAt(score, quality, peerAt) {
  const pointAt = (index) => peerAt(PEER_QUALITIES[index]);
  const last = PEER_QUALITIES.length - 1;
  let above = Math.min(Math.max(PEER_QUALITIES.filter((each) => each <= quality).length, 1), last);
  while (above > 1 && (await pointAt(above - 1)).score > score) above--;
  while (above < last && (await pointAt(above)).score < score) above++;
  const [low, high] = [await pointAt(above - 1), await pointAt(above)];
  // A score that the peer never reaches counts as its best.
  const along = Math.min((score - low.score) / (high.score - low.score), 1);
  return low.logBytes + along * (high.logBytes - low.logBytes);
}

async function compare({ picture, ratePeer }, { format, ours, peer }, quality) {
  const { bytes } = await pipeline()
    .compress({ format, ...ours, quality })
    .run(picture, { pool });
  const mine = await rate(picture, bytes);
  const peerAt = (peerQuality) => ratePeer(format, { ...peer, quality: peerQuality });
  const same = await peerAt(quality);
  return {
    atScore: mine.logBytes - (await logBytesAt(mine.score, quality, peerAt)),
    atQuality: mine.logBytes - same.logBytes,
    gain: mine.score - same.score,
  };
}

const pictures = await Promise.all(
  values.folder ? fs.readdirSync(values.folder).map(readPicture) : [1, 2, 3].map((seed) => deadLeaves(512, 384, seed)),
);
const subjects = pictures.map((picture) => ({ picture, ratePeer: peerOf(picture) }));
const table = {};
for (const name of names) {
  for (const quality of values.quality.map(Number)) {
    const results = [];
    for (const subject of subjects) results.push(await compare(subject, ROWS[name], quality));
    const column = (key) => results.map((result) => result[key]);
    table[`${name} ${quality}`] = {
      "bytes at equal score": Number(Math.exp(mean(column("atScore"))).toFixed(3)),
      "bytes at equal quality": Number(Math.exp(mean(column("atQuality"))).toFixed(3)),
      "score gained": Number(mean(column("gain")).toFixed(1)),
      "least gained": Number(Math.min(...column("gain")).toFixed(1)),
    };
  }
}
console.table(table);
