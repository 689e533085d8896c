import { ascii } from "../bytes.ts";
import { GPS, MAIN, PHOTO } from "./tags.ts";
import { Directory, type Tree, writeTiff } from "./tiff.ts";

export type ExifGroup = "copyright" | "date" | "camera" | "gps";

type Place = "main" | "photo" | "gps";

/** Only these tags are ever copied, so no orientation, thumbnail, maker note or serial number can be. */
const GROUPS: Record<ExifGroup, Partial<Record<Place, number[]>>> = {
  copyright: { main: [MAIN.artist, MAIN.copyright] },
  date: {
    main: [MAIN.modified],
    photo: [
      ...[PHOTO.taken, PHOTO.takenZone, PHOTO.takenFraction],
      ...[PHOTO.digitized, PHOTO.digitizedZone, PHOTO.digitizedFraction],
      ...[PHOTO.modifiedZone, PHOTO.modifiedFraction],
    ],
  },
  camera: {
    main: [MAIN.make, MAIN.model],
    photo: [
      ...[PHOTO.lensMake, PHOTO.lensModel, PHOTO.lensRange, PHOTO.focalLength, PHOTO.focalLength35mm],
      ...[PHOTO.exposureTime, PHOTO.fNumber, PHOTO.iso, PHOTO.exposureBias],
      ...[PHOTO.program, PHOTO.metering, PHOTO.flash, PHOTO.whiteBalance],
    ],
  },
  gps: { gps: Object.values(GPS) },
};

/** The values must fit in one JPEG segment, with room left for the directories. */
const MOST_BYTES = 64_000;
const VERSION = { type: 7, bytes: ascii("0232") };

/** Fresh EXIF with only the groups that were asked for, or nothing if the source has none of them. */
export function keepExif(tiff: Uint8Array | undefined, keep: readonly ExifGroup[]): Uint8Array | undefined {
  if (keep.length === 0) return;
  const source = Directory.first(tiff);
  let room = MOST_BYTES;

  function copy(place: Place, from: Directory): Tree {
    const tree: Tree = new Map();
    for (const tag of new Set(keep.flatMap((group) => GROUPS[group][place] ?? []))) {
      const field = from.field(tag);
      if (!field || field.bytes.length > room) continue;
      room -= field.bytes.length;
      tree.set(tag, field);
    }
    return tree;
  }

  const main = copy("main", source);
  const photo = copy("photo", source.child(MAIN.photo));
  const gps = copy("gps", source.child(MAIN.gps));
  if (photo.size) main.set(MAIN.photo, photo.set(PHOTO.version, VERSION));
  if (gps.has(GPS.latitude)) main.set(MAIN.gps, gps);
  return main.size ? writeTiff(main, source.littleEndian) : undefined;
}
