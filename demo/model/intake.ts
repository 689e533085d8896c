// The ways in: picking, dropping, pasting and samples.
import { signal } from "@preact/signals";
import { mapConcurrent } from "pixmill";
import { inWorker } from "../chores/in-worker.ts";
import { SAMPLE_NAMES } from "../chores/samples/names.ts";
import { notice, report } from "./notice.ts";
import { type Arrival, add } from "./pictures.ts";

export const isDragging = signal(false);
/** How many samples are ready, while they are being drawn. */
export const samplesDrawn = signal<number>();

/** Browsers give these no type on some systems. */
const NEWER_FORMATS = /\.(avif|hei[cf]|jxl|webp)$/i;

const pathOf = ({ folder, file }: Arrival) => folder + file.name;
const isHidden = ({ file }: Arrival) => file.name.startsWith(".");
const looksLikeImage = ({ file }: Arrival) => file.type.startsWith("image/") || NEWER_FORMATS.test(file.name);

/** A file that was chosen itself is always tried. One that only lay in a chosen folder must look like an image. */
function admit(arrivals: Arrival[]): void {
  const visible = arrivals.filter((arrival) => !arrival.folder || !isHidden(arrival));
  const images = visible.filter((arrival) => !arrival.folder || looksLikeImage(arrival));
  const others = visible.length - images.length;
  if (images.length === 0) notice.value = "There are no images in that folder.";
  else if (others === 1) notice.value = "Left out 1 file that is not an image.";
  else notice.value = others ? `Left out ${others} files that are not images.` : "";
  if (images.some(({ folder }) => folder)) {
    const { compare } = new Intl.Collator(undefined, { numeric: true });
    images.sort((a, b) => compare(pathOf(a), pathOf(b)));
  }
  add(images);
}

export function pick(files: File[]): void {
  admit(files.map((file) => ({ file, folder: file.webkitRelativePath.replace(/[^/]*$/, "") })));
}

async function walk(entry: FileSystemEntry, folder: string): Promise<Arrival[]> {
  if (entry.isFile) {
    return [{ folder, file: await new Promise((done, fail) => (entry as FileSystemFileEntry).file(done, fail)) }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Arrival[][] = [];
  // A reader gives about a hundred entries at a time, and then none.
  while (true) {
    const entries = await new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
    if (entries.length === 0) return found.flat();
    found.push(...(await Promise.all(entries.map((inner) => walk(inner, `${folder}${entry.name}/`)))));
  }
}

/** The items can be read only until the event's handler returns. */
async function receive({ items }: DataTransfer): Promise<void> {
  const reading = Array.from(items, (item) => {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    return entry?.isDirectory ? walk(entry, "") : file ? [{ file, folder: "" }] : [];
  });
  admit((await Promise.all(reading)).flat());
}

export function acceptDropsAndPastes(): void {
  const hasFiles = (data: DataTransfer | null): data is DataTransfer => data?.types.includes("Files") ?? false;
  const take = (event: Event, data: DataTransfer | null) => {
    if (!hasFiles(data)) return;
    event.preventDefault();
    receive(data).catch(report);
  };
  // A drag enters each element before it leaves the last, so it has left the page when it leaves the one it last entered.
  let entered: EventTarget | null = null;
  addEventListener("dragenter", (event) => {
    entered = event.target;
    isDragging.value = hasFiles(event.dataTransfer);
  });
  addEventListener("dragleave", (event) => {
    if (event.target === entered) isDragging.value = false;
  });
  addEventListener("dragover", (event) => {
    if (hasFiles(event.dataTransfer)) event.preventDefault();
  });
  addEventListener("drop", (event) => {
    isDragging.value = false;
    take(event, event.dataTransfer);
  });
  addEventListener("paste", (event) => take(event, event.clipboardData));
}

export async function addSamples(): Promise<void> {
  if (samplesDrawn.value !== undefined) return;
  const draw = (name: (typeof SAMPLE_NAMES)[number]) => inWorker((chores) => chores.drawSample(name));
  const files: File[] = [];
  samplesDrawn.value = 0;
  try {
    for await (const file of mapConcurrent(SAMPLE_NAMES, draw, { concurrency: navigator.hardwareConcurrency })) {
      samplesDrawn.value = files.push(file);
    }
    pick(files);
  } finally {
    samplesDrawn.value = undefined;
  }
}
