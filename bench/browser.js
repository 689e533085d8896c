// Whole jobs in Chromium, beside the canvas, pica and jSquash.
import { inPage, versionOf } from "./support/browsers.js";
import { typical } from "./support/race.js";

const PEERS = ["canvas", "pica", "jSquash"];
const RIVALS = ["pixmill", ...PEERS];
const FRESH_PAGES = 3;
const BATCH = 8;
/** jSquash takes seconds for each photo. */
const MOST_PICTURES = 2;

const THUMBNAIL = { from: "jpeg", side: 1024, format: "jpeg" };
const WEBP = { from: "jpeg", side: 1920, format: "webp" };
const JOBS = [
  ["thumbnail: photo to 1024 px JPEG", "plain", THUMBNAIL, 2],
  ["small: photo to 256 px JPEG", "plain", { ...THUMBNAIL, side: 256 }, 2],
  ["progressive: photo to 1024 px JPEG", "progressive", THUMBNAIL, 2],
  ["webp: photo to 1920 px WebP", "plain", WEBP, 2],
  ["recompress: photo to JPEG", "plain", { from: "jpeg", format: "jpeg" }],
  ["png: screenshot to 1024 px PNG", "screenshot", { from: "png", side: 1024, format: "png" }],
  ["tiny: 320 px to 96 px JPEG", "JPEG, 320 px", { ...THUMBNAIL, side: 96 }],
];

const inChromium = (name, files, ...args) => inPage("Chromium", { module: "timings", name, files, args });
const filesOf = (pictures) => ({ ...pictures.map(({ file }) => file) });

/** Each call is in a new browser, and includes loading the library from the loopback address. */
async function firstCalls({ file }, job, names, budget) {
  const results = {};
  for (const name of names) {
    const calls = [];
    const isQuick = () => budget > 0 && calls[0].ms < 1000;
    do calls.push(await inChromium("first", { file }, name, job));
    while (calls.length < FRESH_PAGES && isQuick());
    results[name] = { ...calls[0], ms: typical(calls.map(({ ms }) => ms)) };
  }
  return results;
}

export default async function browser({ report, pictures, budget }) {
  report.facts.add(versionOf("Chromium"));
  report.raceTable("job", PEERS);
  for (const [name, input, job, target] of JOBS) {
    const measure = async () =>
      inChromium("warm", filesOf(await pictures.choose(input, MOST_PICTURES)), RIVALS, job, 2 * budget);
    await report.race(name, measure, { target });
  }

  const [photo] = await pictures.choose("plain");
  // jSquash holds the page's thread, so a batch takes it as long as each photo in turn.
  const many = () => inChromium("batch", filesOf(Array(BATCH).fill(photo)), RIVALS.slice(0, -1), THUMBNAIL, budget);
  await report.race(`batch: ${BATCH} thumbnails at once`, many, { target: 2 });
  await report.race("first call: thumbnail", () => firstCalls(photo, THUMBNAIL, RIVALS, budget));
  await report.race("first call: webp", () => firstCalls(photo, WEBP, ["pixmill", "canvas"], budget));
}
