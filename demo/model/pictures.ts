// The visitor's images, and how far each has come.
import { batch, computed, type Signal, signal } from "@preact/signals";
import { type Result, toFile } from "pixmill";

/** A result without its bytes. Those are in a `File`, which the browser keeps outside the page's memory. */
export interface Output
  extends Pick<Result, "format" | "width" | "height" | "quality" | "source" | "tags" | "warnings"> {
  file: File;
  palette: NonNullable<Result["analysis"]>["palette"];
}

export type Status =
  { is: "waiting" | "working" | "cancelled" } | { is: "done"; output: Output } | { is: "failed"; message: string };

export interface Arrival {
  file: File;
  /** Where it lay in the folder that was given, such as "trip/day 1/". */
  folder: string;
}

export interface Picture extends Arrival {
  id: number;
  status: Signal<Status>;
}

export const WAITING: Status = { is: "waiting" };

export const pictures = signal<readonly Picture[]>([]);
export const selected = signal<Picture>();

let nextId = 0;

export function add(arrivals: Arrival[]): void {
  const added = arrivals.map((arrival) => ({ ...arrival, id: nextId++, status: signal(WAITING) }));
  if (added.length === 0) return;
  batch(() => {
    pictures.value = [...pictures.value, ...added];
    selected.value = added[0];
  });
}

export function remove(picture: Picture): void {
  const index = pictures.value.indexOf(picture);
  batch(() => {
    pictures.value = pictures.value.toSpliced(index, 1);
    selected.value = pictures.value[index] ?? pictures.value.at(-1);
  });
}

export function clear(): void {
  batch(() => {
    pictures.value = [];
    selected.value = undefined;
  });
}

export function outputOf(result: Result): Output {
  const { format, width, height, quality, source, tags, warnings, analysis } = result;
  const palette = analysis?.palette ?? [];
  return { file: toFile(result), format, width, height, quality, source, tags, warnings, palette };
}

/** How many pictures have each status, and the bytes of those that are done. */
export const totals = computed(() => {
  const sums = { waiting: 0, working: 0, cancelled: 0, done: 0, failed: 0, before: 0, after: 0 };
  for (const { file, status } of pictures.value) {
    sums[status.value.is]++;
    if (status.value.is !== "done") continue;
    sums.before += file.size;
    sums.after += status.value.output.file.size;
  }
  return sums;
});

export const isBusy = computed(() => totals.value.waiting + totals.value.working > 0);
