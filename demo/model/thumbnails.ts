import { pipeline, toFile } from "pixmill";
import { thumbnailPool } from "./pools.ts";

const thumbnail = pipeline()
  .resize({ width: 112, height: 112, fit: "cover" })
  .compress({ format: "webp", animated: false });

const made = new WeakMap<File, Blob>();

/** Made only for rows that are in view. A whole photo in an `<img>` would be decoded at its full size. */
export async function thumbnailOf(file: File, signal: AbortSignal): Promise<Blob> {
  const small = made.get(file) ?? toFile(await thumbnail.run(file, { pool: thumbnailPool, signal }));
  made.set(file, small);
  return small;
}
