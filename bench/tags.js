// Checks tags and the perceptual hash on real pictures with known changes, and times `tag` in a thumbnail job.
//
//   PIXMILL_CORPUS=folder node bench/tags.js
//
// The folder holds photos/ (colour photos, each different and in focus) and screens/ (screenshots and drawings).
import fs from "node:fs";
import path from "node:path";
import sharp from "sharp";
import { createPool, hashDistance, pipeline } from "../dist/index.js";

const SIDE = 1024;
const SAME_PICTURE = 10;
const LEAST_RIGHT = 0.95;

const corpus = process.env.PIXMILL_CORPUS;
if (!corpus) throw new Error("Set PIXMILL_CORPUS to a folder that holds photos/ and screens/.");
const filesIn = (folder) =>
  fs
    .readdirSync(path.join(corpus, folder))
    .map((name) => ({ name, bytes: fs.readFileSync(path.join(corpus, folder, name)) }));

const pool = createPool({ workers: 0 });
const tag = (input) => pipeline().tag().run(input, { pool });

/** Each change, and the tags that it must give or rule out. `scale` is the picture's size as a share of `SIDE`. */
const CHANGES = {
  blurred: { make: (image, scale) => image.blur(4 * scale), gives: { blurry: true } },
  darkened: { make: (image) => image.linear(0.2, 0), gives: { dark: true, bright: false, vivid: false } },
  greyed: { make: (image) => image.grayscale(), gives: { monochrome: true, vivid: false, warm: false, cool: false } },
  recompressed: { make: (image) => image, quality: 40, keepsAll: true },
  resized: {
    make: (image, scale) => image.resize(...Array(2).fill(Math.round(400 * scale)), { fit: "inside" }),
    keepsAll: true,
  },
};

const scores = new Map();
function score(group, name, tags, expected) {
  const tally = scores.get(group) ?? { right: 0, all: 0, wrong: [] };
  scores.set(group, tally);
  for (const [word, wanted] of Object.entries(expected)) {
    tally.all++;
    if (tags.includes(word) === wanted) tally.right++;
    else tally.wrong.push(`${name} ${wanted ? "lacks" : "has"} ${word}`);
  }
}

async function examine({ name, bytes }, kind) {
  const upright = sharp(bytes).autoOrient().resize(SIDE, SIDE, { fit: "inside", withoutEnlargement: true });
  const { data, info } = await upright.png({ compressionLevel: 0 }).toBuffer({ resolveWithObject: true });
  const isOpaque = (await sharp(data).stats()).isOpaque;
  const ratio = info.width / info.height;
  const known = {
    [kind]: true,
    [ratio > 1.05 ? "landscape" : ratio < 1 / 1.05 ? "portrait" : "square"]: true,
    transparent: !isOpaque,
    blurry: false,
    ...(kind === "photo" && { monochrome: false }),
  };
  const original = await tag(bytes);
  score("original", name, original.tags, known);

  const copies = [];
  for (const [change, { make, gives, quality = 85, keepsAll }] of Object.entries(CHANGES)) {
    const image = make(sharp(data), Math.max(info.width, info.height) / SIDE);
    const { tags, analysis } = await tag(await image.toFormat(isOpaque ? "jpeg" : "webp", { quality }).toBuffer());
    score(change, name, tags, { ...known, ...gives });
    copies.push({ name: `${name} ${change}`, hash: analysis.hash });
    // Whatever else was said of the original or of the copy must be said of both.
    const others = keepsAll ? [...original.tags, ...tags].filter((word) => !(word in known)) : [];
    score(
      "other tags kept",
      `${name} ${change}`,
      tags,
      Object.fromEntries(others.map((word) => [word, original.tags.includes(word)])),
    );
  }
  return { name, hash: original.analysis.hash, copies };
}

async function overhead(photos) {
  const plain = pipeline().resize({ width: SIDE, height: SIDE }).compress({ format: "jpeg" });
  const jobs = [plain, plain.tag()];
  const totals = [0, 0];
  for (const { bytes } of photos) {
    const best = [Infinity, Infinity];
    for (let round = 0; round < 14; round++) {
      const start = performance.now();
      await jobs[round % 2].run(bytes, { pool });
      best[round % 2] = Math.min(best[round % 2], performance.now() - start);
    }
    for (const job of [0, 1]) totals[job] += best[job] / photos.length;
  }
  return totals;
}

const percent = (share) => `${(100 * share).toFixed(1)}%`;
const photos = filesIn("photos");
const pictures = [];
for (const file of photos) pictures.push(await examine(file, "photo"));
for (const file of filesIn("screens")) pictures.push(await examine(file, "graphic"));

let [right, all] = [0, 0];
for (const [group, tally] of scores) {
  console.log(`${group}: ${tally.right} of ${tally.all} right`);
  for (const line of tally.wrong) console.log(`  ${line}`);
  right += tally.right;
  all += tally.all;
}
console.log(`tags: ${percent(right / all)} right`);

const pair = (a, b) => ({ distance: hashDistance(a.hash, b.hash), names: `${a.name} and ${b.name}` });
const family = (picture) => [picture, ...picture.copies];
const byDistance = (pairs) => pairs.sort((a, b) => a.distance - b.distance);
const farthest = byDistance(pictures.flatMap((picture) => picture.copies.map((copy) => pair(picture, copy)))).at(-1);
const strangers = pictures.flatMap((picture, index) =>
  pictures
    .slice(0, index)
    .flatMap(family)
    .flatMap((other) => family(picture).map((own) => pair(own, other))),
);
const [nearest] = byDistance(strangers);
console.log(`hash: the farthest copy is ${farthest.distance} from its original (${farthest.names})`);
console.log(`hash: the nearest different pictures are ${nearest.distance} apart (${nearest.names})`);

const [without, withTag] = await overhead(photos);
console.log(
  `time: ${without.toFixed(2)} ms to ${SIDE} px, ${withTag.toFixed(2)} ms with tag (+${percent(withTag / without - 1)})`,
);

const holds = right / all >= LEAST_RIGHT && farthest.distance <= SAME_PICTURE && nearest.distance > SAME_PICTURE;
process.exitCode = holds ? 0 : 1;
