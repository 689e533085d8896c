// Times one job on pixmill and on the browser's canvas.
import { pipeline, toFile } from "pixmill";
import { inWorker } from "../chores/in-worker.ts";
import { previewPool } from "./pools.ts";
import { resizeOptions, type Settings } from "./settings.ts";

export const TIMED_RUNS = 5;

export interface Score {
  warmUpMs: number;
  medianMs: number;
  bytes: number;
}

export interface Race {
  name: string;
  format: string;
  width: number;
  height: number;
  /** Absent for PNG. */
  quality?: number;
  pixmill: Score;
  canvas: Score;
}

interface Lap {
  ms: number;
  bytes: number;
}

async function time(work: () => Promise<Blob>): Promise<Lap> {
  const start = performance.now();
  const { size } = await work();
  return { ms: performance.now() - start, bytes: size };
}

function score([warmUp, ...laps]: Lap[]): Score {
  const { ms, bytes } = laps.toSorted((a, b) => a.ms - b.ms)[laps.length >> 1];
  return { warmUpMs: warmUp.ms, medianMs: ms, bytes };
}

/**
 * The job is what both can do: decode, resize and encode one frame. Each runs in one worker, from a `File` to a
 * `Blob`, and is timed from this thread. They take turns, so that a busy moment falls on both.
 */
export function race(file: File, settings: Settings, onLap: (done: number) => void): Promise<Race> {
  const format = settings.format === "png" || settings.format === "webp" ? settings.format : "jpeg";
  const quality = format === "png" ? undefined : settings.quality;
  const resize = resizeOptions(settings);
  const job = (resize ? pipeline().resize(resize) : pipeline()).compress({ format, quality, animated: false });

  return inWorker(async (chores) => {
    const ours: Lap[] = [];
    const theirs: Lap[] = [];
    let size = { width: 0, height: 0 };
    const onPixmill = async () => {
      const result = await job.run(file, { pool: previewPool });
      size = { width: result.width, height: result.height };
      return toFile(result);
    };
    for (let lap = 0; lap <= TIMED_RUNS; lap++) {
      onLap(lap);
      ours.push(await time(onPixmill));
      theirs.push(await time(() => chores.resizeOnCanvas(file, { ...size, type: `image/${format}`, quality })));
    }
    return { name: file.name, format, quality, ...size, pixmill: score(ours), canvas: score(theirs) };
  });
}
