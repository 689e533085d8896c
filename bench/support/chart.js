// Draws ratios as bars that start at 1x, on a logarithmic scale, so that a loss is as long as the same win.
import { times } from "./report.js";

const WIDTH = 860;
const [LEFT, RIGHT, TOP, BOTTOM] = [310, 60, 64, 34];
/** With more rows than this, the bars are thin, sorted and unnamed. */
const MOST_NAMED = 24;
const COLORS = { faster: "#1f6feb", "faster, but under its target": "#bf8700", slower: "#cf222e" };
const [INK, RULE] = ["#1f2328", "#d0d7de"];

const escaped = (words) => words.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const text = (x, y, words, anchor = "start") =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}">${escaped(words)}</text>`;
const box = (x, y, width, height, fill) =>
  `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${fill}"/>`;

function colorOf({ ratio, target }) {
  if (ratio < 1) return COLORS.slower;
  return ratio < target ? COLORS["faster, but under its target"] : COLORS.faster;
}

function legend(hasTargets) {
  const keys = Object.entries(COLORS).filter(([words]) => hasTargets || !words.includes("target"));
  let x = 16;
  const entries = keys.map(([words, color]) => {
    const entry = box(x, 36, 10, 10, color) + text(x + 16, 45, words);
    x += 40 + 7 * words.length;
    return entry;
  });
  return hasTargets ? [...entries, box(x, 34, 2, 14, INK) + text(x + 8, 45, "target")] : entries;
}

export function chart(title, races, peer) {
  const rows = races.map(({ ratios, ...row }) => ({ ...row, ratio: ratios[peer] })).filter(({ ratio }) => ratio);
  const named = rows.length <= MOST_NAMED;
  if (!named) rows.sort((a, b) => b.ratio - a.ratio);
  const [left, pitch, thickness] = named ? [LEFT, 24, 16] : [RIGHT, 3, 2];
  const bottom = TOP + rows.length * pitch;

  const powers = rows.flatMap(({ ratio, target = 1 }) => [ratio, target].map(Math.log2));
  const [low, high] = [Math.floor(Math.min(-1, ...powers)), Math.ceil(Math.max(1, ...powers))];
  const xOf = (ratio) => Math.round(left + ((Math.log2(ratio) - low) / (high - low)) * (WIDTH - RIGHT - left));

  const ticks = Array.from({ length: high - low + 1 }, (_, i) => 2 ** (low + i)).map(
    (ratio) =>
      box(xOf(ratio), TOP - 4, 1, bottom - TOP + 4, ratio === 1 ? INK : RULE) +
      text(xOf(ratio), bottom + 18, `${ratio}x`, "middle"),
  );
  const bars = rows.map((row, i) => {
    const { name, ratio, target } = row;
    const y = TOP + i * pitch;
    const bar = box(xOf(Math.min(ratio, 1)), y, Math.abs(xOf(ratio) - xOf(1)), thickness, colorOf(row));
    if (!named) return bar;
    const mark = target ? box(xOf(target) - 1, y - 2, 2, thickness + 4, INK) : "";
    const end = xOf(Math.max(ratio, target ?? 1, 1));
    return bar + mark + text(LEFT - 12, y + 13, name, "end") + text(end + 6, y + 13, times(ratio));
  });

  const height = bottom + BOTTOM;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="13" fill="${INK}">`,
    `<title>${escaped(title)}</title>`,
    box(0, 0, WIDTH, height, "#fff"),
    `<g font-weight="bold">${text(16, 22, named ? title : `${title}, in each of ${rows.length} rows`)}</g>`,
    ...legend(rows.some(({ target }) => target)),
    ...ticks,
    ...bars,
    "</svg>\n",
  ].join("\n");
}
