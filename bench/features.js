// What `maxBytes`, `variants` and `tag` cost, each against its target.
import { pipeline } from "../dist/index.js";
import { contenders, inline, PEERS, pixmillJob, to, within } from "./support/contenders.js";
import { race, raceOver } from "./support/race.js";
import { judged, percent, size, time, times } from "./support/report.js";

const LIMITS = [10_000, 30_000, 100_000, 300_000, 1_000_000];
const LEAST_USED = 0.85;
const MOST_PLAIN_RUNS = 2.5;
const WIDTHS = [320, 640, 960, 1280, 1920];
const MOST_FOR_TAG = 0.05;

const LIMITED_JOBS = [
  ["maxBytes: JPEG", [], "jpeg"],
  ["maxBytes: 1920 px JPEG", [within(1920)], "jpeg"],
  ["maxBytes: 1920 px WebP", [within(1920)], "webp"],
];

/** The worst over the photos. */
function judgeLimit(limit, results) {
  const used = (some) => some.map((result) => result[limit].bytes / limit);
  const most = Math.max(...used(results));
  const least = Math.min(...used(results.filter(({ plain }) => plain.bytes > limit)));
  const runs = Math.max(...results.map((result) => result[limit].ms / result.plain.ms));
  return [
    judged(percent(most), most <= 1),
    least === Infinity ? "does not bind" : judged(percent(least), least >= LEAST_USED),
    judged(times(runs), runs <= MOST_PLAIN_RUNS),
  ];
}

async function byteLimits(report, photos, budget) {
  report.table(["job and limit", "most used", `least used (${LEAST_USED * 100}%)`, `plain runs (${MOST_PLAIN_RUNS}x)`]);
  for (const [job, stages, format] of LIMITED_JOBS) {
    const nameOf = (limit) => `${job}, ${size(limit)}`;
    const limits = LIMITS.filter((limit) => report.wants(nameOf(limit)));
    let racing;
    const limited = (photo) =>
      limits.map((maxBytes) => [maxBytes, pixmillJob(photo, [...stages, to(format, { maxBytes })])]);
    const raceAll = async () => {
      const results = [];
      for (const photo of photos) {
        const plain = pixmillJob(photo, [...stages, to(format)]);
        results.push(await race({ plain, ...Object.fromEntries(limited(photo)) }, budget / photos.length));
      }
      return results;
    };
    for (const limit of limits) {
      await report.row(nameOf(limit), async () => {
        racing ??= raceAll();
        return judgeLimit(limit, await racing);
      });
    }
  }
}

function responsiveSet(photo, format) {
  const branches = WIDTHS.map((width) => [{ resize: { width } }, to(format)]);
  const steps = pipeline([{ variants: Object.fromEntries(branches.map((stages, i) => [`w${WIDTHS[i]}`, stages])) }]);
  const separate = branches.map((stages) => contenders(photo, stages));
  const inTurn = (peer) => async () => {
    let size = 0;
    for (const jobs of separate) size += (await jobs[peer]()).length;
    return { size };
  };
  const { input } = photo;
  return {
    async pixmill() {
      const { variants } = await steps.run(input, { pool: inline });
      return { size: Object.values(variants).reduce((sum, { size }) => sum + size, 0) };
    },
    ...Object.fromEntries(PEERS.map((peer) => [peer, inTurn(peer)])),
  };
}

export default async function features({ report, pictures, budget }) {
  const photos = await pictures.choose("photo");
  await byteLimits(report, photos, budget);

  report.raceTable("one decode against five runs", PEERS);
  for (const format of ["jpeg", "webp"]) {
    const measure = () => raceOver(photos, (photo) => responsiveSet(photo, format), budget);
    await report.race(`variants: ${WIDTHS[0]} to ${WIDTHS.at(-1)} px, ${format}`, measure, { target: 2 });
  }

  report.table(["job", "without", "with", `added (${MOST_FOR_TAG * 100}%)`]);
  await report.row("tag: in a thumbnail job", async () => {
    const thumbnail = [within(1024), to("jpeg")];
    const both = (photo) => ({ plain: pixmillJob(photo, thumbnail), tagged: pixmillJob(photo, [...thumbnail, "tag"]) });
    const { plain, tagged } = await raceOver(photos, both, 4 * budget);
    const added = tagged.ms / plain.ms - 1;
    return [time(plain.ms), time(tagged.ms), judged(percent(added), added < MOST_FOR_TAG)];
  });
}
