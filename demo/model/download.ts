import { inWorker } from "../chores/in-worker.ts";
import { pictures } from "./pictures.ts";

/** The browser has begun to read the file by then. */
const URL_LIFE_MS = 60_000;

export function download(file: File): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), URL_LIFE_MS);
}

export async function downloadAll(): Promise<void> {
  const finished = pictures.value.flatMap(({ folder, status: { value: status } }) =>
    status.is === "done" ? [{ folder, file: status.output.file }] : [],
  );
  download(await inWorker((chores) => chores.zip(finished)));
}
