import { downloadZip } from "client-zip";
import type { Arrival } from "../model/pictures.ts";

/** What Windows refuses in a name. Its backslash would also begin a folder. */
const FORBIDDEN = /[\p{Cc}<>:"/\\|?*]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))/giu;

const safe = (name: string) => name.replace(FORBIDDEN, "_");
/** Most disks tell neither case nor the two spellings of an accent apart. */
const fold = (path: string) => path.normalize().toLowerCase();

/** A path for each file that no other file or folder has, on any disk: a second "a.webp" is "a (2).webp". */
export function distinctPaths(entries: { folder: string; file: { name: string } }[]): string[] {
  const folders = entries.map(({ folder }) => folder.split("/").filter(Boolean).map(safe));
  const taken = new Set(folders.flatMap((parts) => parts.map((_, i) => fold(parts.slice(0, i + 1).join("/")))));
  const copies = new Map<string, number>();
  return entries.map(({ file }, i) => {
    const wanted = [...folders[i], safe(file.name)].join("/");
    let path = wanted;
    while (taken.has(fold(path))) {
      const copy = (copies.get(fold(wanted)) ?? 1) + 1;
      copies.set(fold(wanted), copy);
      path = wanted.replace(/(\.[^./]*)?$/, ` (${copy})$1`);
    }
    taken.add(fold(path));
    return path;
  });
}

export async function zip(entries: Arrival[]): Promise<File> {
  const named = distinctPaths(entries).map((name, i) => ({ name, input: entries[i].file }));
  return new File([await downloadZip(named).blob()], "pixmill.zip", { type: "application/zip" });
}
