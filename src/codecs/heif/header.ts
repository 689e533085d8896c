// What a HEIC or AVIF file says of its primary picture.
import { PixmillError } from "../../errors/pixmill-error.ts";
import { dataView, hasText } from "../../image/bytes.ts";
import { enforce, type Limits } from "../../image/limits.ts";
import { compose, MIRRORED_X, MIRRORED_Y, TURNS, toExif, UPRIGHT } from "../../image/orientation.ts";
import { type Region, type Size, wholeOf } from "../../image/shape.ts";
import type { PluginHeader } from "../plugin.ts";
import { type Box, bodyOf, cutShort, Fields, readBoxes, tiffOf } from "./boxes.ts";
import { dataOf, type Item, type Items, lengthOf, readItems } from "./items.ts";

/** The code points of ITU-T H.273. */
export interface Cicp {
  readonly primaries: number;
  readonly transfer: number;
  readonly matrix: number;
}

export interface HeifHeader extends PluginHeader {
  /** The picture's size before it is cropped to `aperture`. */
  readonly coded: Size;
  readonly aperture: Region;
  readonly cicp?: Cicp;
  /** The brightest pixel of an HDR picture, in nits. */
  readonly peak?: number;
  readonly depth: number;
}

const ALPHA_TYPES = ["urn:mpeg:mpegB:cicp:systems:auxiliary:alpha\0", "urn:mpeg:hevc:2015:auxid:1\0"];
/** Where the bit depth stands in each codec's configuration. */
const HEVC_DEPTH = 17;
const AV1_FLAGS = 2;

function sizeOf({ properties }: Item): Size | undefined {
  const ispe = bodyOf(properties, "ispe");
  return ispe && { width: dataView(ispe).getUint32(4), height: dataView(ispe).getUint32(8) };
}

/** The clean aperture is four fractions: a size, and the offset of its centre. One that does not fit is ignored. */
function apertureOf(clap: Uint8Array | undefined, coded: Size): Region {
  if (!clap) return wholeOf(coded);
  const view = dataView(clap);
  const [across, down, x, y] = [0, 8, 16, 24].map((at) => view.getInt32(at) / view.getUint32(at + 4));
  const [width, height] = [Math.round(across), Math.round(down)];
  const [left, top] = [Math.floor(x + (coded.width - width) / 2), Math.floor(y + (coded.height - height) / 2)];
  const fits = width > 0 && height > 0 && left >= 0 && top >= 0;
  const isInside = fits && left + width <= coded.width && top + height <= coded.height;
  return isInside ? { left, top, width, height } : wholeOf(coded);
}

/** `irot` turns anticlockwise. EXIF's own tag only repeats these, and counts for nothing. */
function orientationOf(properties: readonly Box[]): number {
  const steps = properties.map(({ type, body }) => {
    if (type === "irot") return TURNS[-body[0] & 3];
    if (type === "imir") return body[0] & 1 ? MIRRORED_X : MIRRORED_Y;
    return UPRIGHT;
  });
  return toExif(steps.reduce(compose, UPRIGHT));
}

function depthOf(properties: readonly Box[]): number {
  const av1 = bodyOf(properties, "av1C")?.[AV1_FLAGS] ?? 0;
  if (av1 & 0x40) return av1 & 0x20 ? 12 : 10;
  return 8 + ((bodyOf(properties, "hvcC")?.[HEVC_DEPTH] ?? 0) & 7);
}

function colorOf(properties: readonly Box[]) {
  const find = (kind: string) =>
    properties.find(({ type, body }) => type === "colr" && hasText(body, 0, kind))?.body.subarray(4);
  const [nclx, clli] = [find("nclx"), bodyOf(properties, "clli")];
  const [primaries, transfer, matrix] = nclx ? [0, 2, 4].map((at) => dataView(nclx).getUint16(at)) : [];
  return {
    icc: (find("prof") ?? find("rICC"))?.slice(),
    cicp: nclx && { primaries, transfer, matrix },
    peak: (clli && dataView(clli).getUint16(0)) || undefined,
  };
}

/** The samples in a sequence's first track. */
function countFrames(moov: Uint8Array | undefined): number {
  const path = ["trak", "mdia", "minf", "stbl", "stsz"];
  const stsz = path.reduce((body, type) => bodyOf(readBoxes(body), type), moov);
  return stsz ? Math.max(1, new Fields(stsz.subarray(8)).uint(4)) : 1;
}

/** The items that refer to any of these in this way, each once. */
function referrers({ items, references }: Items, type: string, targets: (Item | undefined)[]): Item[] {
  const ids = references
    .filter((reference) => reference.type === type && targets.some((item) => item && reference.to.includes(item.id)))
    .map(({ from }) => from);
  return [...new Set(ids)].flatMap((id) => items.get(id) ?? []);
}

export function readHeifItems(bytes: Uint8Array): Items & { frames: number } {
  const boxes = readBoxes(bytes);
  const meta = boxes.find(({ type }) => type === "meta");
  const isCut = boxes.some(({ type, whole }) => !whole && /ftyp|meta|moov|mdat/.test(type));
  if (isCut || (!meta && boxes.length === 1)) throw cutShort();
  if (meta) return { ...readItems(bytes, meta.body), frames: countFrames(bodyOf(boxes, "moov")) };
  throw new PixmillError("unsupported", "This HEIF file has no still picture. Take a frame from it, and pass that.");
}

export function readHeifHeader(bytes: Uint8Array, limits: Limits): HeifHeader {
  const file = readHeifItems(bytes);
  const { primary, items, references, frames } = file;
  const coded = sizeOf(primary);
  if (!coded?.width || !coded.height) throw new RangeError("Its picture has no size.");
  const tiles = references.find(({ type, from }) => type === "dimg" && from === primary.id)?.to ?? [];
  const tile = items.get(tiles[0]);
  // A grid may leave its colour to its tiles.
  const properties = [...primary.properties, ...(tile?.properties ?? [])];
  const alpha = referrers(file, "auxl", [primary, tile]).find((item) =>
    ALPHA_TYPES.some((type) => hasText(bodyOf(item.properties, "auxC") ?? new Uint8Array(), 4, type)),
  );

  // A small aperture or grid may be cut from far more.
  const area = (item?: Item) => {
    const { width, height } = (item && sizeOf(item)) ?? { width: 0, height: 0 };
    return width * height;
  };
  const pixels = Math.max(area(primary), area(alpha), area(tile) * tiles.length);
  const shape = pixels === area(primary) ? `${coded.width}x${coded.height}, which is` : "made of";
  enforce(limits, "pixels", pixels, `This picture is ${shape} ${pixels} pixels`);

  const exif = referrers(file, "cdsc", [primary]).find(({ type }) => type === "Exif");
  const exifBytes = exif ? lengthOf(exif) : 0;
  enforce(limits, "metadataBytes", exifBytes, `This file has ${exifBytes} bytes of EXIF`);

  const aperture = apertureOf(bodyOf(primary.properties, "clap"), coded);
  return {
    width: aperture.width,
    height: aperture.height,
    coded,
    aperture,
    alpha: !!alpha,
    orientation: orientationOf(primary.properties),
    exif: tiffOf(exif && dataOf(exif)),
    ...colorOf(properties),
    depth: depthOf(properties),
    animated: frames > 1,
    frames,
  };
}
