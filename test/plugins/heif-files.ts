// HEIC and AVIF files with whatever properties a test wants.
import { bodyOf, readBoxes } from "../../src/codecs/heif/boxes.ts";
import { readHeifItems } from "../../src/codecs/heif/header.ts";
import { writeHeif } from "../../src/codecs/heif/write.ts";
import { ascii, concat } from "../../src/image/bytes.ts";
import { word } from "../../src/image/icc/write.ts";
import { writeHevc } from "./write-hevc.ts";

const short = (value) => word(value).slice(2);
export const property = (type, ...body) => ({ type, body: concat(body), essential: !/ispe|colr|clli/.test(type) });
export const ispe = (width, height) => property("ispe", ...[0, width, height].map(word));
export const nclx = (primaries, transfer, matrix = 6) =>
  property("colr", ascii("nclx"), ...[primaries, transfer, matrix].map(short), [0x80]);
/** The offset is that of its centre from the picture's. */
export const clap = (width, height, x, y) => property("clap", ...[width, 1, height, 1, x, 1, y, 1].map(word));

const turn = (quarters) => property("irot", [quarters]);
const [UPSIDE_DOWN, LEFT_TO_RIGHT] = [0, 1].map((axis) => property("imir", [axis]));

/** The properties that mean each of EXIF's orientations. */
export const TRANSFORMS = {
  1: [],
  2: [LEFT_TO_RIGHT],
  3: [turn(2)],
  4: [UPSIDE_DOWN],
  5: [turn(1), UPSIDE_DOWN],
  6: [turn(3)],
  7: [turn(3), UPSIDE_DOWN],
  8: [turn(1)],
};

/** Writes a file again after `change` has had its primary item and its references. */
export function edit(file, change) {
  const { primary, items, references } = readHeifItems(file);
  const [all, links] = [[...new Set([primary, ...items.values()])], [...references]];
  change(primary, links, all);
  return writeHeif(bodyOf(readBoxes(file), "ftyp"), all, links);
}

/** Each property takes the place of any of its type. A turn or crop applies to the alpha plane too. */
export const withProperties = (file, ...properties) =>
  edit(file, (primary, links, items) => {
    const alpha = items.find(({ id }) => links.some(({ type, from }) => type === "auxl" && from === id));
    const kept = primary.properties.filter(({ type }) => !properties.some((added) => added.type === type));
    primary.properties = [...kept, ...properties];
    alpha?.properties.push(...properties.filter(({ essential }) => essential));
  });

/** BT.601, at full range. */
function toYcc([red, green, blue]) {
  const luma = 0.299 * red + 0.587 * green + 0.114 * blue;
  return [luma, 128 + (blue - luma) / 1.772, 128 + (red - luma) / 1.402];
}

function hevcItem(id, { data, width: stride }, { left = 0, top = 0, width, height }, depth, convert, ...properties) {
  const scale = (value, plane) => Math.round(value * (plane ? 2 ** (depth - 8) : (2 ** depth - 1) / 255));
  const pixelAt = (x, y) => data.subarray(((top + y) * stride + left + x) * 4);
  const coded = writeHevc(width, height, depth, (x, y) => convert(pixelAt(x, y)).map(scale));
  const described = [property("hvcC", coded.configuration), ispe(width, height), ...properties];
  return { id, type: "hvc1", properties: described, extents: [coded.data] };
}

/** With `tiled`, it is a grid of four, as a phone writes. */
export function writeHeic(pixels, { depth = 8, tiled = false } = {}) {
  const { data, width, height } = pixels;
  const brands = ascii("heic\0\0\0\0mif1heic");
  if (tiled) {
    const tiles = [0, 1, 2, 3].map((i) => {
      const region = {
        left: ((i % 2) * width) / 2,
        top: ((i >> 1) * height) / 2,
        width: width / 2,
        height: height / 2,
      };
      return hevcItem(i + 2, pixels, region, depth, toYcc, nclx(1, 13));
    });
    const extents = [concat([[0, 0, 1, 1], short(width), short(height)])];
    const grid = { id: 1, type: "grid", properties: [ispe(width, height)], extents };
    return writeHeif(brands, [grid, ...tiles], [{ type: "dimg", from: 1, to: tiles.map(({ id }) => id) }]);
  }
  const color = hevcItem(1, pixels, pixels, depth, toYcc, nclx(1, 13));
  if (data.every((value, i) => i % 4 < 3 || value === 255)) return writeHeif(brands, [color], []);
  const role = property("auxC", word(0), ascii("urn:mpeg:hevc:2015:auxid:1\0"));
  const alpha = hevcItem(2, pixels, pixels, depth, (pixel) => [pixel[3], 128, 128], role);
  return writeHeif(brands, [color, alpha], [{ type: "auxl", from: 2, to: [1] }]);
}
