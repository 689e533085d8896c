import { GPS, INTEROPERABILITY, MAIN, PHOTO } from "./tags.ts";
import { Directory } from "./tiff.ts";

/** What a file's EXIF says. A field that it lacks, or that is damaged, is left out. */
export interface Exif {
  /** 1 to 8, where 1 is upright. */
  orientation: number;
  make?: string;
  model?: string;
  lens?: string;
  /** When it was taken, in ISO 8601 by the camera's clock. It has an offset from UTC only if the camera wrote one. */
  date?: string;
  /** In seconds. */
  exposureTime?: number;
  fNumber?: number;
  iso?: number;
  /** In millimetres. */
  focalLength?: number;
  artist?: string;
  copyright?: string;
  /** Degrees north and east, and metres above sea level. */
  gps?: { latitude: number; longitude: number; altitude?: number };
  colorSpace?: "srgb" | "adobe-rgb" | "uncalibrated";
}

/** A camera whose clock was never set writes blanks or zeroes. */
const DATE = /^([12]\d{3})\D(0[1-9]|1[0-2])\D(0[1-9]|[12]\d|3[01])\D([01]\d|2[0-3])\D([0-5]\d)\D([0-5]\d)/;
const ZONE = /^[+-][01]\d:[0-5]\d$/;

function isoDate(text = "", zone = ""): string | undefined {
  const match = DATE.exec(text);
  if (match) return `${match.slice(1, 4).join("-")}T${match.slice(4).join(":")}${ZONE.test(zone) ? zone : ""}`;
}

function readPlace(gps: Directory): Exif["gps"] {
  const angle = (tag: number, side: number, negative: string) => {
    const [degrees = NaN, minutes = 0, seconds = 0] = [0, 1, 2].map((index) => gps.number(tag, index));
    return (gps.text(side) === negative ? -1 : 1) * (degrees + minutes / 60 + seconds / 3600);
  };
  const latitude = angle(GPS.latitude, GPS.latitudeSide, "S");
  const longitude = angle(GPS.longitude, GPS.longitudeSide, "W");
  // Phones with no fix write zeroes.
  if (!(Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180) || (latitude === 0 && longitude === 0)) return;
  const height = gps.number(GPS.altitude);
  if (height === undefined) return { latitude, longitude };
  return { latitude, longitude, altitude: gps.number(GPS.altitudeSide) === 1 ? -height : height };
}

/** DCF 2.0 marks Adobe RGB as "uncalibrated" with the index R03. Some cameras write the unofficial 2. */
function readColorSpace(photo: Directory): Exif["colorSpace"] {
  const code = photo.number(PHOTO.colorSpace);
  if (code === 1) return "srgb";
  if (code === 2) return "adobe-rgb";
  if (code !== 0xffff) return;
  return photo.child(PHOTO.interoperability).text(INTEROPERABILITY.index) === "R03" ? "adobe-rgb" : "uncalibrated";
}

/** Never throws: damaged EXIF is no reason to lose a picture. */
export function readExif(tiff: Uint8Array | undefined): Exif {
  const main = Directory.first(tiff);
  const photo = main.child(MAIN.photo);
  const orientation = main.number(MAIN.orientation) ?? 1;
  const exif: Exif = {
    orientation: Number.isInteger(orientation) && orientation >= 1 && orientation <= 8 ? orientation : 1,
    make: main.text(MAIN.make),
    model: main.text(MAIN.model),
    lens: photo.text(PHOTO.lensModel),
    date:
      isoDate(photo.text(PHOTO.taken), photo.text(PHOTO.takenZone)) ??
      isoDate(photo.text(PHOTO.digitized), photo.text(PHOTO.digitizedZone)) ??
      isoDate(main.text(MAIN.modified), photo.text(PHOTO.modifiedZone)),
    exposureTime: photo.number(PHOTO.exposureTime),
    fNumber: photo.number(PHOTO.fNumber),
    iso: photo.number(PHOTO.iso),
    focalLength: photo.number(PHOTO.focalLength),
    artist: main.text(MAIN.artist),
    copyright: main.text(MAIN.copyright),
    gps: readPlace(main.child(MAIN.gps)),
    colorSpace: readColorSpace(photo),
  };
  return Object.fromEntries(Object.entries(exif).filter(([, value]) => value !== undefined)) as unknown as Exif;
}
