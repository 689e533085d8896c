import fs from "node:fs";
import path from "node:path";
import { unless } from "../flow/storage/directory/files.ts";

/** Follows links. There is nothing at a path that passes through a file, or round a loop. */
export const statOf = (file: string): fs.BigIntStats | undefined =>
  unless(["ENOTDIR", "ELOOP", "ENAMETOOLONG"], () => fs.statSync(file, { bigint: true, throwIfNoEntry: false }));

/** The same for every name of one file, through links and in any case. */
export const identityOf = ({ dev, ino }: fs.BigIntStats): string => `${dev}:${ino}`;

/** A path with no links in it, whether or not its end exists yet. */
export function realPath(file: string): string {
  const real = unless(["ENOENT"], () => fs.realpathSync.native(file));
  const parent = path.dirname(file);
  return real ?? (parent === file ? path.resolve(file) : path.join(realPath(parent), path.basename(file)));
}

/** For two real paths. A folder is within itself. */
export const isWithin = (file: string, folder: string): boolean =>
  file === folder || file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);

/**
 * A reader finds the old contents or the new, never a part. A link at `file` is replaced, not followed.
 * `beforeRename` runs once the contents are safely in `draft`.
 */
export function writeWhole(file: string, data: string | Uint8Array, draft: string, beforeRename?: () => void): void {
  try {
    unless(["ENOENT"], () => statOf(draft) && fs.unlinkSync(draft));
    fs.writeFileSync(draft, data, { flag: "wx" });
    beforeRename?.();
    fs.renameSync(draft, file);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}
