// The benchmarks' inputs: a folder's own files, and files of any size and kind made from one photo.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import sharp from "sharp";
import { photograph, screenshot, svg } from "./drawings.js";

const CACHE = path.resolve(import.meta.dirname, "../../node_modules/.cache/pixmill-bench");
const [WIDTH, HEIGHT] = [4000, 3000];
const FRAMES = 20;

const SIZES = {
  "64 px": [64, 48],
  "320 px": [320, 240],
  "480 px": [480, 360],
  "1 MP": [1152, 864],
  "3 MP": [1920, 1440],
  "12 MP": [WIDTH, HEIGHT],
  "100 MP": [11_552, 8664],
  "60000x200": [60_000, 200],
  "200x60000": [200, 60_000],
  "16000x64": [16_000, 64],
  "64x16000": [64, 16_000],
};

const isBaseline = ({ format, progressive }) => format === "jpeg" && !progressive;
/** Which of the user's files are of a sort, and what stands in for them if there are none. */
const SORTS = {
  photo: [(file) => file.format === "jpeg", "JPEG, 12 MP"],
  plain: [(file) => isBaseline(file) && !file.profile, "JPEG, 12 MP"],
  profiled: [(file) => isBaseline(file) && file.profile, "JPEG, 12 MP, P3"],
  progressive: [(file) => file.format === "jpeg" && file.progressive, "progressive JPEG, 12 MP"],
  screenshot: [(file) => file.format === "png" && file.width >= 1024, "PNG, 3 MP, screenshot"],
};

/** Cameras write the standard Huffman tables. */
const camera = (image, options) => image.jpeg({ quality: 92, optimiseCoding: false, ...options });

const KINDS = {
  JPEG: camera,
  "4:4:4 JPEG": (image) => camera(image, { chromaSubsampling: "4:4:4" }),
  "grey JPEG": (image) => camera(image.toColourspace("b-w")),
  "progressive JPEG": (image) => image.jpeg({ quality: 85, progressive: true }),
  "CMYK JPEG": (image) => camera(image.withIccProfile("cmyk").toColourspace("cmyk")),
  PNG: (image) => image.png({ adaptiveFiltering: true, compressionLevel: 4 }),
  "interlaced PNG": (image) => image.png({ adaptiveFiltering: true, progressive: true }),
  "16-bit PNG": (image) => image.toColourspace("rgb16").png({ adaptiveFiltering: true }),
  "palette PNG": (image) => image.png({ palette: true, effort: 1 }),
  GIF: (image) => image.gif({ effort: 1 }),
  "lossy WebP": (image) => image.webp({ quality: 80, effort: 2 }),
  "lossless WebP": (image) => image.webp({ lossless: true, effort: 1 }),
  pixels: (image) => image.raw(),
};

const digest = (...parts) => createHash("sha256").update(parts.join()).digest("hex").slice(0, 12);
const recipes = digest(
  ...["pictures.js", "drawings.js"].map((name) => fs.readFileSync(new URL(name, import.meta.url))),
);
const fromRaw = (data, raw) => sharp(data, { raw, limitInputPixels: false });

async function cached(name, make) {
  const file = path.join(CACHE, name);
  if (!fs.existsSync(file)) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(`${file}.${process.pid}`, await make());
    fs.renameSync(`${file}.${process.pid}`, file);
  }
  return file;
}

/** A picture is its `input` for pixmill, with the facts from its header that the peers must be told. */
async function fromFile(file) {
  const { format, autoOrient, hasAlpha, icc, orientation, pages, isProgressive } = await sharp(file).metadata();
  const facts = { format, ...autoOrient, alpha: hasAlpha, profile: Boolean(icc), turned: orientation > 1 };
  return {
    ...facts,
    animated: pages > 1,
    progressive: isProgressive,
    file,
    get input() {
      return fs.readFileSync(file);
    },
  };
}

async function readFolder(folder) {
  const files = fs.readdirSync(folder).filter((name) => /^[^.].*\.(jpe?g|png|webp|gif)$/i.test(name));
  const pictures = await Promise.all(files.sort().map((name) => fromFile(path.join(folder, name)).catch(() => null)));
  if (!pictures.some(Boolean)) throw new Error(`${folder} holds no JPEG, PNG, WebP or GIF file.`);
  return pictures.filter(Boolean);
}

/** Small sizes are the photo shrunk, and large ones repeat it, so that a pixel costs as much as at 12 MP. */
function fitted(photo, width, height) {
  if (width <= WIDTH && height <= HEIGHT) return photo.resize(width, height);
  const part = { left: 0, top: 0, width: Math.min(width, WIDTH), height: Math.min(height, HEIGHT) };
  return photo.extract(part).extend({ right: width - part.width, bottom: height - part.height, extendWith: "repeat" });
}

/** Opaque in the middle and clear in the corners, like a cut-out. */
function cutOut(width, height) {
  const fade = `<radialGradient id="a"><stop offset=".7"/><stop offset="1" stop-opacity="0"/></radialGradient>`;
  return { input: svg(width, height, `${fade}<rect width="100%" height="100%" fill="url(#a)"/>`), blend: "dest-in" };
}

/** Frames one above another, in which a patch of the picture moves over the rest. */
async function animate(data, raw) {
  const { width, height } = raw;
  const input = await fromRaw(data, raw)
    .resize(width >> 1)
    .png()
    .toBuffer();
  const patches = Array.from({ length: FRAMES }, (_, i) => ({ input, left: i * (width >> 6), top: i * height }));
  const strip = { ...raw, height: height * FRAMES };
  const frames = fromRaw(Buffer.concat(Array(FRAMES).fill(data)), strip).composite(patches);
  return fromRaw(await frames.removeAlpha().raw().toBuffer(), { ...strip, pageHeight: height });
}

export async function createPictures({ folders, most }) {
  const own = (await Promise.all(folders.map(readFolder))).flat();
  const distance = ({ width, height }) => Math.abs(width * height - WIDTH * HEIGHT);
  const [source] = own.toSorted((a, b) => distance(a) - distance(b));
  const shelf = digest(recipes, source?.file, source && fs.statSync(source.file).mtimeMs);

  async function photo() {
    const file = await cached(`${shelf}/photo`, async () => {
      const image = source ? sharp(source.file).autoOrient().resize(WIDTH, HEIGHT) : await photograph(WIDTH, HEIGHT);
      return image.flatten().toColourspace("srgb").raw().toBuffer();
    });
    return fromRaw(fs.readFileSync(file), { width: WIDTH, height: HEIGHT, channels: 3 });
  }

  async function draw(kind, [width, height], traits) {
    const raw = { width, height, channels: traits.includes("alpha") ? 4 : 3 };
    let image = traits.includes("screenshot") ? screenshot(width, height) : fitted(await photo(), width, height);
    if (traits.includes("alpha")) image = image.composite([cutOut(width, height)]);
    const data = await image.raw().toBuffer();
    image = traits.includes("animated") ? await animate(data, raw) : fromRaw(data, raw);
    if (traits.includes("turned")) image = image.withMetadata({ orientation: 6 });
    if (traits.includes("P3")) image = image.withIccProfile("p3");
    return KINDS[kind](image).toBuffer();
  }

  /** Makes what a name such as "PNG, 12 MP, alpha" describes: a kind, a size, and any traits that `draw` knows. */
  async function make(name) {
    const [kind, size, ...traits] = name.split(", ");
    const file = await cached(`${shelf}/${name.replace(/\W+/g, "-")}`, () => draw(kind, SIZES[size], traits));
    if (kind !== "pixels") return fromFile(file);
    const [width, height] = SIZES[size];
    const alpha = traits.includes("alpha");
    const raw = { data: fs.readFileSync(file), width, height, channels: alpha ? 4 : 3 };
    const data = await fromRaw(raw.data, raw).ensureAlpha().raw().toBuffer();
    return { format: "rgba", width, height, alpha, raw, input: { data, width, height } };
  }

  /** The user's files of a sort, spread evenly over them. Any other name is one for `make`. */
  async function choose(sort, count = most) {
    const [test, standIn] = SORTS[sort] ?? [() => false, sort];
    const all = own.filter(test);
    const length = Math.min(count, most, all.length);
    const chosen = Array.from({ length }, (_, i) => all[Math.floor((i * all.length) / length)]);
    return length > 0 ? chosen : [await make(standIn)];
  }

  return { make, choose, own, credit: own.length > 0 ? `a set of ${own.length} real pictures` : "generated pictures" };
}
