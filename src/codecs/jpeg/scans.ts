// Scan headers (T.81, B.2.3), and the list of a file's scans.
import {
  AC_FIRST,
  AC_REFINEMENT,
  DC_FIRST,
  DC_REFINEMENT,
  MAX_BLOCKS_IN_MCU,
  SEQUENTIAL,
} from "../../../assembly/codecs/jpeg/decode/constants.ts";
import { enforce } from "../../image/limits.ts";
import type { Workspace } from "../../image/workspace.ts";
import { blocksInMcu, type Frame, isFrame } from "./frame.ts";
import { damaged, MARKER, type Segment, segmentsFrom, tolerateDamage } from "./segments.ts";
import { AC, afterSegment, type Tables } from "./tables.ts";

export interface Scan {
  readonly kind: number;
  /** Each is a component's place in the frame, and the numbers of its Huffman tables. */
  readonly members: readonly { index: number; dc: number; ac: number }[];
  /** Its band of coefficients, in the coded order. */
  readonly first: number;
  readonly last: number;
  /** How many low bits of each it leaves to later scans. */
  readonly shift: number;
  readonly tables: Tables;
  /** Where its coded data starts in the file. */
  readonly offset: number;
}

const MAX_SHIFT = 13;

function readMembers({ components }: Frame, body: Uint8Array): Scan["members"] {
  const members: Scan["members"][number][] = [];
  for (let at = 1; at < 1 + 2 * body[0]; at += 2) {
    // Some writers give every component the same id.
    const index = components.findIndex(({ id }, i) => id === body[at] && members.every(({ index }) => index !== i));
    if (index < 0) throw damaged("a scan names a channel that the picture does not have");
    members.push({ index, dc: body[at + 1] >> 4, ac: AC + (body[at + 1] & 15) });
  }
  const blocks = blocksInMcu(members.map(({ index }) => components[index]));
  if (members.length > 1 && blocks > MAX_BLOCKS_IN_MCU) throw damaged("its sampling factors are too large");
  return members;
}

export function readScan(frame: Frame, tables: Tables, { body, end: offset }: Segment): Scan {
  if (!(body[0] > 0 && body.length >= 4 + 2 * body[0])) throw damaged("a scan header is too short");
  const members = readMembers(frame, body);
  // Sequential files often have nonsense for the band, and it has only one meaning there.
  if (!frame.progressive) return { kind: SEQUENTIAL, members, first: 0, last: 63, shift: 0, tables, offset };

  const [first, last, bits] = body.subarray(1 + 2 * members.length);
  const shift = bits & 15;
  const validBand = first === 0 ? last === 0 : first <= last && last < 64 && members.length === 1;
  if (!validBand || shift > MAX_SHIFT) throw damaged("a scan's band of coefficients is impossible");
  const [opening, refining] = first === 0 ? [DC_FIRST, DC_REFINEMENT] : [AC_FIRST, AC_REFINEMENT];
  return { kind: bits >> 4 ? refining : opening, members, first, last, shift, tables, offset };
}

/** A bit for each coefficient in the scan's band. */
const bandOf = ({ first, last }: Scan): bigint => (2n << BigInt(last)) - (1n << BigInt(first));

/** Whether the first scan is the whole picture, so that it can be decoded as it streams by. */
export const isOnlyScan = (frame: Frame, scan: Scan): boolean =>
  !frame.progressive && scan.members.length === frame.components.length;

/** All the scans from the first on, and whether they are all that the file was written with. */
export function listScans(workspace: Workspace, bytes: Uint8Array, frame: Frame, first: Scan) {
  const scans = [first];
  let { tables } = first;
  let ended = false;
  tolerateDamage(workspace, () => {
    for (const segment of segmentsFrom(bytes, first.offset)) {
      // Another picture has begun, where this one's end marker should be.
      if (isFrame(segment.marker)) return;
      tables = afterSegment(tables, segment);
      ended = segment.marker === MARKER.EOI;
      if (segment.marker !== MARKER.SOS) continue;
      enforce(workspace.limits, "scans", scans.length + 1, `This JPEG has at least ${scans.length + 1} scans`);
      scans.push(readScan(frame, tables, segment));
    }
  });
  // A writer may stop refining when it likes, but then only the end marker shows that it meant to.
  const whole = frame.components.every((_, component) => {
    const own = scans.filter(({ members }) => members.some(({ index }) => index === component));
    const finished = own.reduce((bits, scan) => (scan.shift === 0 ? bits | bandOf(scan) : bits), 0n);
    return ended ? own.length > 0 : finished === 2n ** 64n - 1n;
  });
  return { scans, whole, ended };
}

/** The scans that decoding takes, when each component is wanted only up to some place in the coded order. */
export function scansReaching(scans: readonly Scan[], lastPlaces: readonly number[]): Scan[] {
  const reach = [...lastPlaces];
  const isNeeded = ({ kind, members: [{ index }], first, last }: Scan) => {
    if (first > reach[index]) return false;
    // A refinement cannot be read without knowing which coefficients in all its band are zero.
    if (kind === AC_REFINEMENT) reach[index] = Math.max(reach[index], last);
    return true;
  };
  return [...scans].reverse().filter(isNeeded).reverse();
}
