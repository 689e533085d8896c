import { Picture } from "../../../image/picture.ts";
import type { Region, Size } from "../../../image/shape.ts";
import type { Workspace } from "../../../image/workspace.ts";
import type { Decoding, Need } from "../../codec.ts";
import { blocksInMcu } from "../frame.ts";
import type { JpegHeader } from "../header.ts";
import { isOnlyScan, listScans, scansReaching } from "../scans.ts";
import { tolerateDamage } from "../segments.ts";
import { allocatePlanes, allocateRow } from "./coefficients.ts";
import { blockSizes, shapeOf } from "./scale.ts";
import { ScanDecoder } from "./scan-decoder.ts";
import { mcusOf, stripWriter } from "./strips.ts";

/** Decoding a block, even to nothing, costs about as much as this many pixels do in a later step. */
const BLOCK_WORK = 16;

/** One scan holds everything, so each row of MCUs goes out as soon as it is read. */
function streamed(picture: Picture, header: JpegHeader, sizes: Size[], region: Region) {
  const { workspace } = picture;
  const { frame, firstScan } = header;
  const { blocks, clear } = allocateRow(workspace, frame, sizes);
  const decoder = new ScanDecoder(workspace, header, blocks);
  const write = stripWriter(picture, frame, blocks, region);
  const { bottom } = mcusOf(frame, region);
  const work = blocksInMcu(blocks) * frame.columns * BLOCK_WORK;
  return async () => {
    decoder.start(firstScan);
    for (let row = 0; row < frame.rows; row++) {
      // Below the region, decoding goes on only to tell a missing end marker from missing data.
      if (row === bottom && decoder.markerFollows()) return;
      decoder.row();
      if (row < bottom) await write(row);
      clear();
      await workspace.worked(work);
    }
  };
}

/** Each scan adds to the whole picture, so the coefficients that the transform will read are held until the last. */
function gathered(picture: Picture, header: JpegHeader, sizes: Size[], region: Region) {
  const { workspace } = picture;
  const { bytes, frame, firstScan } = header;
  const { scans, whole, ended } = listScans(workspace, bytes, frame, firstScan);
  const { top, bottom } = mcusOf(frame, region);
  // With no end marker, only decoding the last scan to its end shows whether it is all there.
  const held = ended ? bottom : frame.rows;
  const blocks = allocatePlanes(workspace, frame, sizes, held);
  const decoder = new ScanDecoder(workspace, header, blocks);
  const write = stripWriter(picture, frame, blocks, region);
  const lastPlaces = blocks.map(({ handle }) => workspace.kernels.lastJpegPlace(handle));
  return async () => {
    if (!whole) decoder.reportDamage(true);
    for (const scan of ended ? scansReaching(scans, lastPlaces) : scans) {
      const start = () => decoder.start(scan);
      const grid = scan === firstScan ? start() : tolerateDamage(workspace, start);
      if (!grid) break;
      const { columns, rows, rowsPerMcu } = grid;
      for (let row = 0; row < Math.min(rows, held * rowsPerMcu); row++) {
        decoder.row();
        await workspace.worked(columns * BLOCK_WORK);
      }
    }
    for (let row = top; row < bottom; row++) await write(row);
  };
}

export function decode(header: JpegHeader, workspace: Workspace, need: Need): Decoding {
  const { frame, layout, firstScan } = header;
  const sizes = blockSizes(frame, layout, need);
  const picture = new Picture(workspace, shapeOf(frame, layout, sizes, need));
  const plan = isOnlyScan(frame, firstScan) ? streamed : gathered;
  return { picture, run: plan(picture, header, sizes, need.region) };
}
