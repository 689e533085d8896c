// Draws a lane for each worker, and on it a bar for each image, in that image's main colour.
import { intoLanes, type Span } from "../model/spans.ts";
import { duration } from "./text.ts";

const LABEL_WIDTH = 62;
const AXIS_HEIGHT = 20;
const TALLEST_LANE = 64;
const TALLEST_BAR = 44;
const LEAST_TICK_GAP = 70;
const NARROWEST_NAMED_BAR = 44;
const BAR_PADDING = 7;
/** While the batch runs, the chart is a window of at most this length that follows it. */
const LIVE_WINDOW_MS = 5000;
const SHORTEST_LIVE_WINDOW_MS = 1000;

/** The first of 1, 2, 5, 10, 20 and so on that is at least `least`. */
function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
}

function isLight(color: string): boolean {
  const [red, green, blue] = [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16));
  return 0.299 * red + 0.587 * green + 0.114 * blue > 140;
}

function windowOf(spans: readonly Span[]) {
  const now = performance.now();
  const origin = spans[0]?.start ?? now;
  const last = spans.reduce((latest, { end }) => Math.max(latest, end), origin);
  if (last > origin && last < Infinity) return { origin, from: origin, to: last };
  const to = Math.max(now, origin + SHORTEST_LIVE_WINDOW_MS);
  return { origin, from: Math.max(origin, to - LIVE_WINDOW_MS), to };
}

export function drawTimeline(
  canvas: HTMLCanvasElement,
  { width, height }: { width: number; height: number },
  spans: readonly Span[],
  workers: number,
): void {
  if (width <= LABEL_WIDTH) return;
  const style = getComputedStyle(canvas);
  const theme = (name: string) => style.getPropertyValue(`--${name}`);
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `500 11px ${style.fontFamily}`;
  context.textBaseline = "middle";

  const { origin, from, to } = windowOf(spans);
  const pixelsPerMs = (width - LABEL_WIDTH) / (to - from);
  const xOf = (time: number) => LABEL_WIDTH + (Math.max(time, from) - from) * pixelsPerMs;
  const laneHeight = Math.min((height - AXIS_HEIGHT) / workers, TALLEST_LANE);
  const barHeight = Math.min(laneHeight * 0.82, TALLEST_BAR);

  function write(text: string, x: number, y: number, color: string) {
    context.fillStyle = color;
    context.fillText(text, x, y);
  }

  function shortened(text: string, room: number): string {
    const share = room / context.measureText(text).width;
    const letters = [...text];
    return share >= 1 ? text : `${letters.slice(0, Math.max(letters.length * share - 2, 1)).join("")}…`;
  }

  function drawBar({ picture, start, end }: Span, top: number) {
    const status = picture.status.peek();
    const own = status.is === "done" ? status.output.palette[0]?.color : undefined;
    const color = own ?? theme(status.is === "failed" ? "red" : end === Infinity ? "accent" : "quiet");
    const left = xOf(start);
    const length = Math.max(xOf(Math.min(end, performance.now())) - left - 1.5, 1);
    context.beginPath();
    context.roundRect(left, top, length, barHeight, 5);
    context.fillStyle = color;
    context.fill();
    // An image's colour may be the card's own.
    context.strokeStyle = theme("edge");
    context.stroke();
    if (length >= NARROWEST_NAMED_BAR) {
      const ink = own ? (isLight(own) ? "#111" : "#fff") : theme("on-accent");
      write(shortened(picture.file.name, length - 2 * BAR_PADDING), left + BAR_PADDING, top + barHeight / 2, ink);
    }
  }

  const step = roundStep(LEAST_TICK_GAP / pixelsPerMs);
  for (let tick = Math.ceil((from - origin) / step) * step; xOf(origin + tick) < width - 40; tick += step) {
    context.fillStyle = theme("line");
    context.fillRect(Math.round(xOf(origin + tick)), 0, 1, laneHeight * workers + AXIS_HEIGHT - 4);
    write(tick ? duration(tick) : "0", xOf(origin + tick) + 5, laneHeight * workers + AXIS_HEIGHT / 2, theme("quiet"));
  }
  for (const [i, lane] of intoLanes(spans, workers).entries()) {
    const top = i * laneHeight + (laneHeight - barHeight) / 2;
    write(`Worker ${i + 1}`, 0, top + barHeight / 2, theme("quiet"));
    for (const span of lane) if (span.end > from) drawBar(span, top);
  }
}
