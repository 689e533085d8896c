// Checks tags and the perceptual hash on real pictures with known changes. It takes each JPEG of the user's for a colour
// photo that is in focus, each PNG for a screenshot or a drawing, and all for different pictures.
import path from "node:path";
import sharp from "sharp";
import { hashDistance, pipeline } from "../dist/index.js";
import { inline } from "./support/contenders.js";
import { judged, percent } from "./support/report.js";

const SIDE = 1024;
const SAME_PICTURE = 10;
const LEAST_RIGHT = 0.95;

const KINDS = { jpeg: "photo", png: "graphic" };

const tag = (input) => pipeline().tag().run(input, { pool: inline });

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

async function examine({ file, input: bytes, format }) {
  const [name, kind] = [path.basename(file), KINDS[format]];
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

const pair = (a, b) => hashDistance(a.hash, b.hash);
const family = (picture) => [picture, ...picture.copies];

export default async function tags({ report, pictures }) {
  const examined = [];
  for (const picture of pictures.own) if (KINDS[picture.format]) examined.push(await examine(picture));
  if (examined.length === 0) return console.log("This suite needs folders of real photos and screenshots.");

  report.table(["pictures", "tags checked", `right (${LEAST_RIGHT * 100}%)`]);
  for (const [group, { right, all, wrong }] of scores) {
    await report.row(group, () => {
      for (const line of wrong) console.log(`  ${line}`);
      return [all, judged(percent(right / all), right / all >= LEAST_RIGHT)];
    });
  }

  const farthest = Math.max(...examined.flatMap((picture) => picture.copies.map((copy) => pair(picture, copy))));
  const nearest = examined.reduce((least, picture, index) => {
    const others = examined.slice(0, index).flatMap(family);
    return Math.min(least, ...others.flatMap((other) => family(picture).map((own) => pair(own, other))));
  }, Infinity);
  report.text(
    `The hash of the farthest copy is ${judged(farthest, farthest <= SAME_PICTURE)} bits from its original's, and ` +
      `the nearest different pictures are ${judged(nearest, nearest > SAME_PICTURE)} apart. ` +
      `Up to ${SAME_PICTURE} counts as the same picture.`,
  );
}
