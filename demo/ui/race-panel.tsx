import { signal } from "@preact/signals";
import { LoaderCircle, Timer } from "lucide-preact";
import { isBusy, selected } from "../model/pictures.ts";
import { previewIsStale } from "../model/preview.ts";
import { type Race, race, TIMED_RUNS } from "../model/race.ts";
import { settings } from "../model/settings.ts";
import { bytes, dimensions, duration, formatName } from "./text.ts";

/** Times this close are within the noise of a few runs. */
const DEAD_HEAT = 1.1;

const outcome = signal<Race | Error>();
const lap = signal<number>();

const isDisturbed = () => isBusy.value || previewIsStale.value;

async function start() {
  if (!selected.value || isDisturbed() || lap.value !== undefined) return;
  lap.value = 0;
  outcome.value = undefined;
  let wasDisturbed = false;
  const stopWatching = previewIsStale.subscribe((isStale) => (wasDisturbed ||= isStale));
  const result = await race(selected.value.file, settings.value, (done) => (lap.value = done)).catch((e: Error) => e);
  stopWatching();
  outcome.value = wasDisturbed
    ? new Error("Other work ran meanwhile, so the times would be unfair. Try again.")
    : result;
  lap.value = undefined;
}

function verdict({ pixmill, canvas }: Race): string {
  const ratio = canvas.medianMs / pixmill.medianMs;
  if (ratio > DEAD_HEAT) return `pixmill was ${ratio.toFixed(1)}× as fast`;
  return 1 / ratio > DEAD_HEAT ? `The canvas was ${(1 / ratio).toFixed(1)}× as fast` : "About the same speed";
}

function Scores({ result }: { result: Race }) {
  const { name, format, quality, pixmill, canvas } = result;
  const slowest = Math.max(pixmill.medianMs, canvas.medianMs);
  return (
    <table>
      <caption>
        <b>{verdict(result)}</b> on {name} → {dimensions(result)} {formatName(format)}
        {quality && `, quality ${quality}`}
      </caption>
      <thead>
        <tr>
          <td colSpan={2} />
          <th scope="col">Median</th>
          <th scope="col">Warm-up</th>
          <th scope="col">File</th>
        </tr>
      </thead>
      <tbody>
        {Object.entries({ pixmill, canvas }).map(([runner, score]) => (
          <tr key={runner}>
            <th scope="row">{runner}</th>
            <td class="bar">
              <i class={runner} style={{ width: `${(100 * score.medianMs) / slowest}%` }} />
            </td>
            <td>
              <b>{duration(score.medianMs)}</b>
            </td>
            <td>{duration(score.warmUpMs)}</td>
            <td>{bytes(score.bytes)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Body() {
  const result = outcome.value;
  if (lap.value !== undefined) return <p>{lap.value ? `Run ${lap.value} of ${TIMED_RUNS}…` : "Warming up…"}</p>;
  if (result instanceof Error) return <p class="problem">{result.message}</p>;
  if (result) return <Scores result={result} />;
  if (isBusy.value) return <p>The timing needs idle workers. Let the batch finish, or cancel it.</p>;
  return (
    <p>Time the selected image on pixmill and on this browser's own canvas. A photo of your own tells the most.</p>
  );
}

export function RacePanel() {
  const isRunning = lap.value !== undefined;
  return (
    <>
      <button type="button" class="button aside" aria-disabled={isRunning || isDisturbed()} onClick={start}>
        {isRunning ? <LoaderCircle size={16} class="spinner" /> : <Timer size={16} />} <span>Time both</span>
      </button>
      <div class="panel race">
        <div aria-live="polite">
          <Body />
        </div>
        <p class="method">
          Both decode, resize and encode in one worker, with no filters or byte limit. They take turns: one warm-up,
          then the median of {TIMED_RUNS} runs. The same quality number need not look the same from two encoders.
        </p>
      </div>
    </>
  );
}
