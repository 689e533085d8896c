// File sizes beside sharp's: at equal SSIMULACRA2, and at the same quality setting.
import sharp from "sharp";
import { pixmillJob, to } from "./support/contenders.js";
import { deadLeaves } from "./support/drawings.js";
import { percent } from "./support/report.js";
import { ssimulacra2 } from "./support/ssimulacra2.js";

/** The metric takes about two seconds a megapixel, so the pictures are few and small. */
const SIDE = 512;
const MOST_PICTURES = 3;
const PEER_QUALITIES = [20, 35, 55, 70, 80, 88, 95, 99];

/** `ours` are our options, and `peer` those of sharp's that they are held against. */
const ROWS = {
  "JPEG, quality 65": { format: "jpeg", quality: 65 },
  "JPEG, quality 80": { format: "jpeg" },
  "JPEG, 4:4:4": { format: "jpeg", ours: { subsampling: "4:4:4" }, peer: { chromaSubsampling: "4:4:4" } },
  "JPEG, effort 10": { format: "jpeg", ours: { effort: 10 } },
  "JPEG, effort 10, against mozjpeg": { format: "jpeg", ours: { effort: 10 }, peer: { mozjpeg: true } },
  "WebP, quality 80": { format: "webp" },
};

const mean = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;

function shrink({ file }) {
  const upright = sharp(file).autoOrient().flatten({ background: "white" });
  return upright.resize(SIDE, SIDE, { fit: "inside", withoutEnlargement: true }).png().toBuffer();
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

async function compare({ picture, ratePeer }, { format, ours, peer, quality = 80 }) {
  const bytes = await pixmillJob({ input: picture }, [to(format, { ...ours, quality })])();
  const mine = await rate(picture, bytes);
  const peerAt = (peerQuality) => ratePeer(format, { ...peer, quality: peerQuality });
  const same = await peerAt(quality);
  return {
    atScore: mine.logBytes - (await logBytesAt(mine.score, quality, peerAt)),
    atQuality: mine.logBytes - same.logBytes,
    gain: mine.score - same.score,
  };
}

export default async function size({ report, pictures }) {
  const drawn = () => Array.from({ length: MOST_PICTURES }, (_, i) => deadLeaves(SIDE, SIDE * 0.75, i + 1));
  const small = pictures.own.length > 0 ? (await pictures.choose("photo", MOST_PICTURES)).map(shrink) : drawn();
  const subjects = (await Promise.all(small)).map((picture) => ({ picture, ratePeer: peerOf(picture) }));
  const share = (logs) => {
    const text = percent(Math.exp(mean(logs)));
    return mean(logs) > 0 ? `**${text}, loss**` : text;
  };
  report.table(["encoder", "bytes at equal score", "bytes at equal setting", "score gained at equal setting"]);
  for (const [name, row] of Object.entries(ROWS)) {
    await report.row(name, async () => {
      const results = [];
      for (const subject of subjects) results.push(await compare(subject, row));
      const column = (key) => results.map((result) => result[key]);
      return [share(column("atScore")), share(column("atQuality")), mean(column("gain")).toFixed(1)];
    });
  }
}
