import fs from "node:fs/promises";
import path from "node:path";

/** The result of `work`, or `undefined` if it fails with one of these codes. */
export function unless<T>(codes: string[], work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!codes.includes(Object(error).code)) throw error;
  }
}

/** Makes the names in a folder outlast a power cut. Windows has no such call, and needs none. */
export async function syncFolder(folder: string): Promise<void> {
  if (process.platform === "win32") return;
  const handle = await fs.open(folder);
  await handle.sync().finally(() => handle.close());
}

/** Whoever reads the file finds the old contents or the new, even after a crash. */
export async function replaceFile(
  file: string,
  data: string | AsyncIterable<Uint8Array>,
  draft: string,
): Promise<void> {
  try {
    const handle = await fs.open(draft, "w");
    await fs
      .writeFile(handle, data)
      .then(() => handle.datasync())
      .finally(() => handle.close());
    await fs.rename(draft, file);
  } catch (error) {
    await fs.rm(draft, { force: true });
    throw error;
  }
  await syncFolder(path.dirname(file));
}
